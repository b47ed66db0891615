"""Build the Cython modules once, and the C++ kernels once for each instruction set."""

import copy
import os
import sysconfig
from pathlib import Path

import numpy as np
from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

PLATFORM = sysconfig.get_platform()

# src_c/base/processor.h tests for the same features.
if PLATFORM.startswith("win"):
    FLAGS = ["/std:c++17", "/fp:precise"]
    LINK_FLAGS = []
    X86_LEVELS = {"avx2": ["/arch:AVX2"], "avx512": ["/arch:AVX512"]}
else:
    FLAGS = ["-std=c++17", "-g0", "-fvisibility=hidden", "-ffp-contract=off", "-fno-math-errno"]
    LINK_FLAGS = ["-pthread"]
    AVX2 = ["-mavx2", "-mfma", "-mpopcnt"]
    AVX512 = [f"-mavx512{feature}" for feature in ("f", "dq", "bw", "vl", "vpopcntdq")]
    X86_LEVELS = {"avx2": AVX2, "avx512": AVX2 + AVX512}
LEVELS = {"baseline": [], **(X86_LEVELS if PLATFORM.endswith(("x86_64", "amd64")) else {})}


# Checks that need only one level build only that one.
if only := os.environ.get("FASTMVA_BUILD_LEVEL"):
    LEVELS = {only: LEVELS[only]}


def files(folder: str, pattern: str) -> list[str]:
    return sorted(path.as_posix() for path in Path(folder).rglob(pattern))


def extension(name: str, sources: list[str], flags: list[str]) -> Extension:
    return Extension(
        f"fastmva._native.{name}",
        sources,
        language="c++",
        include_dirs=["src_c", np.get_include()],
        depends=files("src_c", "*.h"),
        define_macros=[("Py_LIMITED_API", "0x030B0000")],
        py_limited_api=True,
        extra_compile_args=FLAGS + flags,
        extra_link_args=LINK_FLAGS,
    )


class BuildApart(build_ext):
    """Give each library its own folder: an object file is named after its source alone."""

    def finalize_options(self) -> None:
        super().finalize_options()
        self.parallel = self.parallel or len(LEVELS) + 1

    def build_extension(self, ext: Extension) -> None:
        apart = copy.copy(self)
        apart.build_temp = str(Path(self.build_temp, ext.name))
        build_ext.build_extension(apart, ext)

    def get_export_symbols(self, ext: Extension) -> list[str]:
        is_python_module = ext not in kernels
        return super().get_export_symbols(ext) if is_python_module else []


kernels = [
    extension(f"kernels_{level}", files("src_c", "*.cpp"), flags) for level, flags in LEVELS.items()
]
bindings = [extension(Path(pyx).stem, [pyx], []) for pyx in files("fastmva", "*.pyx")]

setup(
    ext_modules=kernels + cythonize(bindings, build_dir="build/cython", language_level=3),
    cmdclass={"build_ext": BuildApart},
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
