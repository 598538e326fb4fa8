#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>

#include "binary/images.hpp"
#include "simtlm/base/error.hpp"
#include "simtlm/binary/device_code.hpp"
#include "simtlm/binary/program.hpp"

namespace simtlm::binary {
namespace {

using namespace images;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

struct Wrapper {
  std::uint32_t magic = 0x466243B1;
  std::uint32_t version = 1;
  const void* image = nullptr;
  const void* const* objects = nullptr;
};

DeviceCode extract_bytes(const std::string& bytes, unsigned architecture = 70) {
  return extract({read_containers(bytes).at(0), {}}, architecture);
}

TEST(Fatbin, YieldsThePtxHoweverItIsCompressed) {
  const std::string text = ".version 9.0" + std::string(1000, ' ');
  for (const std::uint64_t flags : {std::uint64_t{0}, kLz4, kZstd}) {
    const DeviceCode code = extract_bytes(container(entry(kPtx, 75, text + '\0', flags)));
    ASSERT_EQ(code.ptx.size(), 1U);
    EXPECT_EQ(code.ptx[0].text, text);
    EXPECT_EQ(code.ptx[0].source, "file.cu");
    EXPECT_EQ(code.ptx[0].architecture, 75U);
    EXPECT_THAT(code.kernels, IsEmpty());
  }
}

TEST(Fatbin, ChoosesTheNewestPtxThatRunsOrElseTheOldest) {
  const std::string bytes =
      container(entry(kPtx, 90, "90a", kSpecific) + entry(kPtx, 80, "80") + entry(8, 86, "LTO") +
                entry(kPtx, 90, "90") + entry(kPtx, 75, "75"));
  const std::pair<unsigned, const char*> cases[] = {
      {20, "75"}, {75, "75"}, {86, "80"}, {90, "90a"}, {100, "90"}};
  for (const auto& [architecture, text] : cases) {
    EXPECT_EQ(extract_bytes(bytes, architecture).ptx.at(0).text, text);
  }
}

TEST(Fatbin, DecompressesOnlyWhatIsChosen) {
  std::string broken = entry(kPtx, 90, "unused", kZstd);
  put<std::uint32_t>(broken, 0x48, 0);
  const std::string bytes = container(broken + entry(kPtx, 75, "used"));
  EXPECT_EQ(extract_bytes(bytes, 80).ptx.at(0).text, "used");
  EXPECT_THROW(extract_bytes(bytes, 90), InputError);
}

TEST(Fatbin, TakesRegisterCountsFromTheNearestCubin) {
  const DeviceCode code = extract_bytes(
      container(entry(kCubin, 75, cubin("k", 24)) + entry(kCubin, 80, cubin("k", 37), kZstd)), 86);
  EXPECT_THAT(code.ptx, IsEmpty());
  ASSERT_EQ(code.kernels.size(), 1U);
  EXPECT_EQ(code.kernels.at("k").registers, 37U);
  EXPECT_EQ(code.kernels.at("k").stack_bytes, 96U);
}

TEST(Fatbin, IsFoundThroughItsWrapperOrDirectly) {
  const std::string bytes = container(entry(kPtx, 75, "text"));
  Wrapper wrapper;
  wrapper.image = bytes.data();
  EXPECT_EQ(extract(read_fatbin(&wrapper), 75).ptx.at(0).text, "text");
  EXPECT_EQ(extract(read_fatbin(bytes.data()), 75).ptx.at(0).text, "text");
  wrapper.version = 3;
  EXPECT_THROW(read_fatbin(&wrapper), Unsupported);
  EXPECT_THROW(read_fatbin(nullptr), InputError);
}

TEST(Fatbin, AfterADeviceLinkYieldsEachObjectButTheDeviceRuntime) {
  const std::string image = container(entry(kCubin, 75, cubin("k", 24)));
  const std::string first = container(entry(kCubin, 75, cubin("k", 8)) + entry(kPtx, 75, "first"));
  const std::string library = container(entry(kPtx, 121, "__cuda_syscall_cnpv2LaunchDeviceV2"));
  const std::string second = container(entry(kPtx, 75, "second", kLz4));
  const void* const objects[] = {first.data(), library.data(), second.data(), nullptr};
  const Wrapper wrapper{0x466243B1, 2, image.data(), objects};
  const DeviceCode code = extract(read_fatbin(&wrapper), 75);
  ASSERT_EQ(code.ptx.size(), 2U);
  EXPECT_EQ(code.ptx[0].text, "first");
  EXPECT_EQ(code.ptx[1].text, "second");
  EXPECT_EQ(code.kernels.at("k").registers, 24U);
}

TEST(Fatbin, RefusesEveryTruncation) {
  const std::string image = cubin("k", 24);
  const std::string bytes = container(entry(kCubin, 75, image));
  for (std::size_t size = 1; size < bytes.size(); ++size) {
    EXPECT_THROW(read_containers(bytes.substr(0, size)), InputError) << size;
  }
  for (std::size_t size = 0; size < image.size(); ++size) {
    EXPECT_THROW(read_kernels(image.substr(0, size)), InputError) << size;
  }
}

TEST(Fatbin, RefusesFieldsThatAreOutOfRange) {
  const struct {
    std::size_t offset;
    std::uint32_t value;
    const char* message;
  } cases[] = {
      {0x00, 0x12345678, "not a fat binary"},  {0x04, 0x00100002, "version 2"},
      {0x10 + 0x04, 0, "header is too short"}, {0x10 + 0x0C, 0xFFFFFFFF, "cut short"},
      {0x10 + 0x10, 4096, "cut short"},        {0x10 + 0x24, 4096, "cut short"},
      {0x10 + 0x38, 5, "stated size"},         {0x10 + 0x38, 1 << 29, "impossible"},
      {0x10 + 0x3C, 1, "more than 1024 MiB"},
  };
  for (const auto& damage : cases) {
    std::string bytes = container(entry(kPtx, 75, "text", kLz4));
    put(bytes, damage.offset, damage.value);
    EXPECT_THAT([&] { extract_bytes(bytes); },
                ThrowsMessage<InputError>(HasSubstr(damage.message)));
  }
}

class Inspect : public testing::Test {
 protected:
  void SetUp() override { std::filesystem::create_directories(folder_ + "/lib"); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::string write(const std::string& name, const std::string& bytes) const {
    std::string path = folder_ + "/" + name;
    std::ofstream(path, std::ios::binary) << bytes;
    return path;
  }

  static ElfImage needing(const std::vector<std::string>& libraries, const std::string& path = "") {
    ElfImage elf;
    std::string entries = path.empty() ? "" : elf.dynamic(DT_RUNPATH, path);
    for (const std::string& library : libraries) entries += elf.dynamic(DT_NEEDED, library);
    elf.add(".dynamic", SHT_DYNAMIC, entries);
    return elf;
  }

  const std::string folder_ = testing::TempDir() + "simtlm-binary-" + std::to_string(getpid());
};

TEST_F(Inspect, ListsWhatAProgramNeedsOfCuda) {
  ElfImage elf = needing({"libcublas.so.13", "libcublasLt.so.13", "libcudart.so.12", "libcuda.so.1",
                          "libcudnn.so.9", "libc.so.6"});
  std::string symbols = elf.symbol("cudaOfItsOwn", 1);
  for (const char* name :
       {"cudaFree", "cuInit", "cublasSgemm", "curl_easy_init", "__cudaGetKernel"}) {
    symbols += elf.symbol(name, SHN_UNDEF);
  }
  elf.add(".dynsym", SHT_DYNSYM, symbols);
  const Program program = inspect(write("program", elf.bytes())).value();
  EXPECT_EQ(program.runtime_version, 12U);
  EXPECT_TRUE(program.needs_driver);
  EXPECT_FALSE(program.has_static_runtime);
  EXPECT_THAT(program.math_libraries, ElementsAre("cuBLAS", "cuDNN"));
  EXPECT_THAT(program.imports, ElementsAre("__cudaGetKernel", "cuInit", "cudaFree"));
}

TEST_F(Inspect, NamesTheKernelsThatHaveNoPtx) {
  ElfImage elf;
  elf.add(".nv_fatbin", SHT_PROGBITS,
          container(entry(kCubin, 75, cubin("good", 8)) + entry(kPtx, 75, "text")) +
              std::string(8, '\0') + container(entry(kCubin, 75, cubin("bad", 8))));
  const Program program = inspect(write("program", elf.bytes())).value();
  EXPECT_EQ(program.containers().size(), 2U);
  EXPECT_THAT(program.kernels_without_ptx, ElementsAre("bad"));
}

TEST_F(Inspect, FollowsLibrariesThroughRunPathsAndCycles) {
  ElfImage inner = needing({"libouter.so"});
  inner.add(".rodata", SHT_PROGBITS, "cudaErrorInsufficientDriver libcuda.so.1");
  write("libinner.so", inner.bytes());
  write("lib/libouter.so", needing({"libinner.so", "libabsent.so"}).bytes());
  const Program program =
      inspect(write("program", needing({"libouter.so"}, "/nowhere:$ORIGIN/lib").bytes())).value();
  EXPECT_EQ(inspect_libraries(program, "").size(), 1U);
  const std::vector<Program> libraries = inspect_libraries(program, folder_);
  ASSERT_EQ(libraries.size(), 2U);
  EXPECT_FALSE(libraries[0].has_static_runtime);
  EXPECT_TRUE(libraries[1].has_static_runtime);
}

TEST_F(Inspect, TellsOtherFilesFromDamagedOnes) {
  EXPECT_FALSE(inspect(write("script", "#!/bin/sh\n")));
  EXPECT_FALSE(inspect(write("empty", "")));
  EXPECT_FALSE(inspect(folder_));
  EXPECT_THAT([&] { inspect(folder_ + "/absent"); },
              ThrowsMessage<InputError>(HasSubstr("absent': No such file")));
  EXPECT_THAT([&] { inspect(write("cut", needing({"libc.so.6"}).bytes().substr(0, 100))); },
              ThrowsMessage<InputError>(HasSubstr("cut: the ELF image is damaged")));
}

#ifdef CUDA_MAJOR
Program built(const char* name) {
  const std::filesystem::path folder = std::filesystem::canonical("/proc/self/exe").parent_path();
  return inspect(folder / "programs" / name).value();
}

TEST(Nvcc, SharedRuntime) {
  const Program program = built("shared");
  EXPECT_EQ(program.runtime_version, unsigned{CUDA_MAJOR});
  EXPECT_FALSE(program.has_static_runtime);
  EXPECT_THAT(program.imports, Contains("__cudaRegisterFatBinary"));
  EXPECT_THAT(program.kernels_without_ptx, IsEmpty());
  const DeviceCode code = extract({program.containers().back(), {}}, 70);
  EXPECT_THAT(code.ptx.at(0).text, HasSubstr(".entry kernel("));
  // At least an address and a value, and few more.
  EXPECT_THAT(code.kernels.at("kernel").registers, testing::AllOf(testing::Ge(3), testing::Le(16)));
}

TEST(Nvcc, StaticRuntimeAndNoPtx) {
  const Program program = built("static");
  EXPECT_TRUE(program.has_static_runtime);
  EXPECT_EQ(program.runtime_version, 0U);
  EXPECT_THAT(program.kernels_without_ptx, ElementsAre("kernel"));
}

TEST(Nvcc, SeparateCompilation) {
  const Program program = built("separate");
  EXPECT_THAT(program.kernels_without_ptx, IsEmpty());
  const std::vector<Container> all = program.containers();
  const DeviceCode code = extract({all.at(0), {all.begin() + 1, all.end()}}, 70);
  ASSERT_EQ(code.ptx.size(), 2U);
  EXPECT_THAT(code.ptx[0].text, HasSubstr(".extern .func"));
  EXPECT_THAT(code.ptx[1].text, HasSubstr(".visible .func"));
  EXPECT_EQ(code.kernels.count("kernel"), 1U);
}
#endif

}  // namespace
}  // namespace simtlm::binary
