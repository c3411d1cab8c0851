"""Flow as colour: hue is direction, and saturation is speed."""

import cv2
import numpy as np


def colour_flow(flow: np.ndarray, fastest: float) -> np.ndarray:
    """``(H, W, 2)`` to RGB. Still is white, rightward red, ``fastest`` or more saturated, and unknown grey."""
    u, v = cv2.split(flow.astype(np.float32, copy=False))
    speed, angle = cv2.cartToPolar(u, v, angleInDegrees=True)
    saturation = cv2.convertScaleAbs(speed, alpha=255 / max(fastest, 1e-6))
    hsv = cv2.merge([cv2.convertScaleAbs(angle, alpha=255 / 360), saturation, 128 + np.isfinite(speed) * np.uint8(127)])
    return cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB_FULL)


def heat_map(values: np.ndarray) -> np.ndarray:
    """``(H, W)`` in 0 to 1, to RGB."""
    return cv2.cvtColor(cv2.applyColorMap((255 * values).astype(np.uint8), cv2.COLORMAP_INFERNO), cv2.COLOR_BGR2RGB)


def caption(picture: np.ndarray, text: str) -> np.ndarray:
    """``picture`` with a line of text above it."""
    width = picture.shape[1]
    scale = min(0.45, (width - 4) / max(1, cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 1, 1)[0][0]))
    strip = np.full((20, width, 3), 255, np.uint8)
    cv2.putText(strip, text, (2, 14), cv2.FONT_HERSHEY_SIMPLEX, scale, (0, 0, 0), 1, cv2.LINE_AA)
    return np.vstack([strip, picture])


def colour_key(height: int, fastest: float) -> np.ndarray:
    """A panel ``height`` tall: each colour lies in the direction that it stands for."""
    side = min(height, 96)
    flow = np.dstack(np.meshgrid(*[np.linspace(-fastest, fastest, side)] * 2))
    wheel = np.where((np.linalg.norm(flow, axis=2) <= fastest)[..., None], colour_flow(flow, fastest), 255)
    panel = np.full((height, 104, 3), 255, np.uint8)
    panel[:side, 4 : 4 + side] = wheel
    return caption(panel, f"rim: {fastest:.3g} px/frame")
