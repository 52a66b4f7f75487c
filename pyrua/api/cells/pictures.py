"""Encodes files and arrays as pictures for a model. Only confined code calls this."""

from pathlib import Path
from typing import Any

from pyrua.api.cells.answers import Picture

LONGEST_SIDE = 1568  # pixels; providers shrink or refuse more


def picture(image: Any) -> Picture:
    """From a file's path, an RGB array, or a mask or other 2-D array, which is stretched to grey."""
    import cv2
    import numpy as np

    if isinstance(image, str | Path):
        if not Path(image).is_file():
            raise ValueError(f"there is no picture {str(image)!r}; old ones are deleted, so observe again")
        content = Path(image).read_bytes()
        pixels = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR_RGB) if content else None
        if pixels is None:
            raise ValueError(f"{image} is not a picture; JPEG and PNG files are")
    else:
        pixels = np.asarray(image)
    if (
        pixels.dtype.kind not in "buif"
        or not pixels.size
        or pixels.ndim < 2
        or pixels.shape[2:] not in ((), (3,), (4,))
    ):
        kind = f"an array of shape {pixels.shape}" if pixels.ndim else f"a {type(image).__name__}"
        raise ValueError(f"{kind} is no picture; give a path, a result with .images, or an (H, W[, 3]) array")
    if pixels.dtype != np.uint8:
        values = np.nan_to_num(pixels.astype(float), posinf=0, neginf=0)
        pixels = ((values - values.min()) * (255 / (np.ptp(values) or 1))).astype(np.uint8)
    pixels = np.ascontiguousarray(pixels[..., 2::-1] if pixels.ndim == 3 else pixels)
    if (scale := LONGEST_SIDE / max(pixels.shape)) < 1:
        size = [max(round(side * scale), 1) for side in pixels.shape[1::-1]]
        pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    return Picture("image/jpeg", cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, 88))[1].tobytes())
