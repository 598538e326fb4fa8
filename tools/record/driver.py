"""Runs a case through the CUDA driver API: NVIDIA's on a card, or simtlm's under `simtlm run`."""
import array
import ctypes
import itertools
import struct
from ctypes import byref, c_uint64

from case import Case, Texture, kernel

BUFFER_BYTES = 1 << 20
BORDER = (0.3, -2.0, 0.75, 9.0)
ARRAY, MIPMAPPED_ARRAY, LINEAR_MEMORY = range(3)
FROM_HOST, TO_ARRAY = 1, 3


class DriverError(Exception):
    pass


class Gpu:
    def __init__(self) -> None:
        self.library = ctypes.CDLL("libcuda.so.1")
        self.call("cuInit", 0)
        self.call("cuCtxSetCurrent", self.make("cuDevicePrimaryCtxRetain", 0))
        self.inputs, self.outputs, self.texels = (
            self.make("cuMemAlloc_v2", c_uint64(BUFFER_BYTES)) for _ in range(3))
        self.packed: dict[int, tuple[object, bytes]] = {}

    def call(self, function: str, *arguments: object) -> None:
        if status := getattr(self.library, function)(*arguments):
            raise DriverError(f"{function} gave error {status}")

    def make(self, function: str, *arguments: object) -> c_uint64:
        handle = c_uint64()
        self.call(function, byref(handle), *arguments)
        return handle

    def upload(self, address: c_uint64, data: bytes) -> None:
        self.call("cuMemcpyHtoD_v2", address, data, c_uint64(len(data)))

    def fill_level(self, target: c_uint64, texture: Texture, level: int) -> None:
        width, height, depth = (side >> level for side in texture.size)
        if texture.array_flags:  # layers and faces are not halved
            depth = texture.size[2]
        data = ctypes.create_string_buffer(texture.texels(level, (width, height, depth)))
        height, depth = max(height, 1), max(depth, 1)
        pitch = (len(data) - 1) // (height * depth)
        source = (0, 0, 0, 0, FROM_HOST, ctypes.addressof(data), 0, 0, 0, pitch, height)
        destination = (0, 0, 0, 0, TO_ARRAY, 0, 0, target.value, 0, 0, 0)
        self.call("cuMemcpy3D_v2", struct.pack("25Q", *source, *destination, pitch, height, depth))

    def resource(self, texture: Texture) -> bytes:
        if texture.in_linear_memory:
            data = texture.texels(0, texture.size)
            self.upload(self.texels, data)
            return struct.pack("2Q2IQ", LINEAR_MEMORY, self.texels.value, texture.format,
                               texture.channels, len(data))
        shape = struct.pack("3Q4I", *texture.size, texture.format, texture.channels,
                            texture.array_flags, 0)
        if texture.levels == 0:
            handle = self.make("cuArray3DCreate_v2", shape)
            self.fill_level(handle, texture, 0)
            return struct.pack("2Q", ARRAY, handle.value)
        handle = self.make("cuMipmappedArrayCreate", shape, texture.levels)
        for level in range(texture.levels):
            self.fill_level(self.make("cuMipmappedArrayGetLevel", handle, level), texture, level)
        return struct.pack("2Q", MIPMAPPED_ARRAY, handle.value)

    def texture_object(self, texture: Texture) -> c_uint64:
        sampler = struct.pack("7I7f48x", *[texture.address_mode] * 3, texture.linear, texture.flags,
                              0, texture.linear_between_levels, *texture.bias_and_clamps, *BORDER)
        resource = self.resource(texture).ljust(144, b"\0")
        return self.make("cuTexObjectCreate", resource, sampler, None)

    def run(self, case: Case) -> "array.array[int]":
        """The results, thread after thread."""
        rows = case.rows()
        if id(rows) not in self.packed:  # many cases share their rows
            self.packed[id(rows)] = rows, array.array("Q", itertools.chain(*rows)).tobytes()
        self.upload(self.inputs, self.packed[id(rows)][1])
        size = len(rows) * len(case.results) * case.word_bytes
        self.upload(self.outputs, bytes(size))
        image = self.texture_object(case.texture) if case.texture else c_uint64()
        module = self.make("cuModuleLoadData", kernel(case).encode())
        parameters = (c_uint64 * 3)(*map(ctypes.addressof, (self.inputs, self.outputs, image)))
        self.call("cuLaunchKernel", self.make("cuModuleGetFunction", module, b"run"),
                  len(rows) // 32, 1, 1, 32, 1, 1, 0, None, parameters, None)
        results = ctypes.create_string_buffer(size)
        self.call("cuMemcpyDtoH_v2", results, self.outputs, c_uint64(size))
        self.call("cuModuleUnload", module)
        return array.array({2: "H", 4: "I", 8: "Q"}[case.word_bytes], results.raw)
