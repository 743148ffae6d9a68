"""The GPU that CTranslate2 would use."""

import ctypes

import ctranslate2

from nulltest.base.errors import Unavailable


def gpu_name() -> str:
    """From the driver, which counts devices as CTranslate2 does. nvidia-smi ignores CUDA_VISIBLE_DEVICES."""
    if not ctranslate2.get_cuda_device_count():
        raise Unavailable("CTranslate2 finds no NVIDIA GPU. Check nvidia-smi and CUDA_VISIBLE_DEVICES.")
    device, name = ctypes.c_int(), ctypes.create_string_buffer(256)
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError as error:
        raise Unavailable(f"NVIDIA's driver cannot be loaded ({error}). Install it again.") from None
    status = (
        driver.cuInit(0)
        or driver.cuDeviceGet(ctypes.byref(device), 0)
        or driver.cuDeviceGetName(name, len(name), device)
    )
    if status:
        raise Unavailable(f"NVIDIA's driver gave error {status} for the first GPU. Check nvidia-smi.")
    return name.value.decode(errors="replace")


def compute_types() -> set[str]:
    return set(ctranslate2.get_supported_compute_types("cuda"))
