#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace simtlm::cli {

// A file that is named before a long run and written after it. A regular file appears whole or not
// at all. Anything else, such as a pipe or /dev/stdout, is appended to.
class OutputFile {
 public:
  // Throws InputError if the path cannot be written. Leaves nothing on disk.
  explicit OutputFile(std::string path);

  // Once only. Throws InputError.
  void write(const std::function<void(std::FILE*)>& contents);

 private:
  using Stream = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  Stream open_draft() const;
  void require(bool succeeded) const;

  std::string path_;
  Stream stream_{nullptr, std::fclose};  // open from the start, unless the file is replaced
  std::filesystem::path target_;
  std::filesystem::path draft_;
};

// A file that is written during the run. A regular one is left alone until the first text comes,
// which replaces what it held.
class GrowingFile {
 public:
  // This and append throw InputError.
  explicit GrowingFile(std::string path);
  bool is_open() const { return descriptor_ >= 0; }
  // With no buffer. A regular file that cannot take all of the text keeps none of it.
  void append(std::string_view text);

  GrowingFile(const GrowingFile&) = delete;
  GrowingFile& operator=(const GrowingFile&) = delete;
  ~GrowingFile();

 private:
  void open_anew();

  std::string path_;
  int descriptor_ = -1;
};

}  // namespace simtlm::cli
