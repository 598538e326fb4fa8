#include "output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <optional>
#include <random>
#include <tuple>

#include "simtlm/base/error.hpp"

namespace simtlm::cli {
namespace {

namespace fs = std::filesystem;

// A descriptor that simtlm inherited for writing to the file, as in `--stats /dev/stdout > log`.
// Replacing that file, or opening it again, would lose what the program writes there.
std::optional<int> inherited_descriptor(const struct stat& file) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator("/proc/self/fd", ignored)) {
    const int descriptor = std::stoi(entry.path().filename());
    struct stat open {};
    if (fstat(descriptor, &open) == 0 && open.st_dev == file.st_dev && open.st_ino == file.st_ino &&
        (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY) {
      return descriptor;
    }
  }
  return std::nullopt;
}

// Also those whose target does not exist yet.
fs::path follow_links(fs::path path) {
  std::error_code ignored;
  while (is_symlink(path, ignored)) path = path.parent_path() / read_symlink(path);
  return path;
}

[[noreturn]] void refuse(const std::string& path, int cause) {
  throw InputError(fmt::format("cannot write '{}': {}", path, std::strerror(cause)));
}

}  // namespace

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  struct stat file {};
  const bool exists = stat(path_.c_str(), &file) == 0;
  require(exists || errno == ENOENT);
  if (const std::optional<int> descriptor = exists ? inherited_descriptor(file) : std::nullopt) {
    stream_.reset(fdopen(fcntl(*descriptor, F_DUPFD_CLOEXEC, 0), "w"));
    require(stream_ != nullptr);
  } else if (exists && !S_ISREG(file.st_mode)) {
    stream_.reset(std::fopen(path_.c_str(), "ae"));
    require(stream_ != nullptr);
  } else {
    require(!exists || access(path_.c_str(), W_OK) == 0);
    target_ = follow_links(fs::absolute(path_));
    draft_ =
        target_.parent_path() / fmt::format(".simtlm-{}-{:x}", getpid(), std::random_device()());
    open_draft();
    unlink(draft_.c_str());
  }
}

void OutputFile::write(const std::function<void(std::FILE*)>& contents) {
  const bool replacing = stream_ == nullptr;
  if (replacing) stream_ = open_draft();
  if (struct stat old{}; replacing && stat(target_.c_str(), &old) == 0) {
    fchmod(fileno(stream_.get()), old.st_mode);
  }
  contents(stream_.get());
  const bool written = std::ferror(stream_.get()) == 0 && std::fclose(stream_.release()) == 0 &&
                       (!replacing || std::rename(draft_.c_str(), target_.c_str()) == 0);
  if (const int cause = errno; replacing && !written) {
    unlink(draft_.c_str());
    errno = cause;
  }
  require(written);
}

OutputFile::Stream OutputFile::open_draft() const {
  Stream draft(std::fopen(draft_.c_str(), "wxe"), std::fclose);
  require(draft != nullptr);
  return draft;
}

void OutputFile::require(bool succeeded) const {
  if (!succeeded) refuse(path_, errno);
}

GrowingFile::GrowingFile(std::string path) : path_(std::move(path)) {
  struct stat file {};
  if (stat(path_.c_str(), &file) != 0) {
    const OutputFile trial(path_);
  } else if (const std::optional<int> inherited = inherited_descriptor(file)) {
    descriptor_ = fcntl(*inherited, F_DUPFD_CLOEXEC, 0);
    if (!is_open()) refuse(path_, errno);
  } else if (!S_ISREG(file.st_mode)) {
    open_anew();
  } else if (access(path_.c_str(), W_OK) != 0) {
    refuse(path_, errno);
  }
}

GrowingFile::~GrowingFile() {
  if (is_open()) close(descriptor_);
}

void GrowingFile::open_anew() {
  descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (!is_open()) refuse(path_, errno);
}

void GrowingFile::append(std::string_view text) {
  if (!is_open()) open_anew();
  for (std::size_t done = 0; done < text.size();) {
    const ssize_t written = write(descriptor_, text.data() + done, text.size() - done);
    if (written >= 0) {
      done += written;
    } else if (const int cause = errno; cause != EINTR) {
      const off_t whole = lseek(descriptor_, 0, SEEK_CUR) - off_t(done);
      if (done != 0 && whole >= 0) std::ignore = ftruncate(descriptor_, whole);
      refuse(path_, cause);
    }
  }
}

}  // namespace simtlm::cli
