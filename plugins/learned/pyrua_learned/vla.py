"""The service "vla": asks a remote policy for one chunk of actions. It moves nothing."""

import os
import threading
from collections.abc import Mapping
from typing import Annotated, Any

import cv2
import msgspec
import numpy as np
from numpy.typing import NDArray

from pyrua.bridge.clients import OpenpiClient, XPolicyLabClient
from pyrua.bridge.wire import find, numbers
from pyrua.contract import Observation
from pyrua.errors import ToolError
from pyrua.hookspecs import ServiceCall
from pyrua.motion.transforms import Array
from pyrua.specs import Body
from pyrua_learned.settings import Vla


class ChunkRequest(msgspec.Struct, forbid_unknown_fields=True):
    """The `first` of a tool's call begins anew, with a new connection and a reset."""

    instruction: Annotated[str, msgspec.Meta(min_length=1, max_length=2000)]
    first: bool = True


class RemotePolicy:
    def __init__(self, settings: Vla) -> None:
        self._settings = settings
        self._lock = threading.Lock()
        self._client: OpenpiClient | XPolicyLabClient | None = None

    def __call__(self, call: ServiceCall) -> dict[str, Any]:
        """The `channels`, `times`, `values` and `force` of a run, in our units, not yet checked."""
        request = msgspec.convert(call.arguments, ChunkRequest)
        settings = self._settings
        body = call.config.body
        channels = [name for names in settings.state.values() for name in names]
        if settings.action and settings.protocol == "openpi":
            channels = settings.action
        try:
            columns = body.space.indices(channels)
            seen = call.observe(settings.cameras)
            state = self._state(body, seen)
            images = self._images(seen)
        except ValueError as error:
            raise ToolError(f"the operator's learned.toml does not fit this robot: {error}") from None
        with self._lock:
            try:
                rows = self._chunk(request, state, images, len(channels))
            except (ValueError, ToolError) as error:
                self._hang_up()
                raise ToolError(f"the policy gave no usable actions: {error}") from None

        hands = _grippers(body)
        for column, index in zip(rows.T, columns, strict=True):
            if index in hands:  # policies overshoot a gripper's two ends, and mean those ends
                share = np.clip((column - settings.gripper[0]) / np.diff(settings.gripper), 0, 1)
                if settings.gripper_threshold is not None:
                    share = np.where(share < settings.gripper_threshold, 0.0, 1.0)
                column[:] = np.interp(share, (0, 1), hands[index])
            elif settings.joints == "velocity" and body.space.channels[index].kind == "position":
                limit = settings.velocity_limit or np.inf
                speeds = column.clip(-limit, limit) * settings.velocity_scale
                column[:] = seen.positions[index] + np.cumsum(speeds) / settings.rate
        times = np.arange(1, len(rows) + 1) / settings.rate
        return {
            "channels": channels,
            "times": times.tolist(),
            "values": rows.tolist(),
            "force": settings.force,
        }

    def _state(self, body: Body, seen: Observation) -> dict[str, Any]:
        values = np.array(seen.positions, np.float32)
        for index, widths in _grippers(body).items():
            values[index] = np.interp(values[index], widths, self._settings.gripper)
        return {key: values[body.space.indices(names)] for key, names in self._settings.state.items()}

    def _images(self, seen: Observation) -> dict[str, Any]:
        settings = self._settings

        def shown(entry: str | Mapping[str, Any]) -> Any:
            if not isinstance(entry, str):
                return {key: shown(each) for key, each in entry.items()}
            rgb = seen.images[entry].rgb
            rgb = _padded(rgb, settings.image_size) if settings.image_size else rgb
            return rgb.transpose(2, 0, 1) if settings.channels_first else rgb

        return dict(shown(settings.images))

    def _chunk(
        self, request: ChunkRequest, state: dict[str, Any], images: dict[str, Any], width: int
    ) -> Array:
        settings = self._settings
        client = self._connected(request.first)
        if isinstance(client, OpenpiClient):
            reply = client.infer({**state, **images, "prompt": request.instruction})
            chunk = np.atleast_2d(reply.get("actions", reply.get("action", ())))
            rows = [numbers(row[:width], "an action", width) for row in chunk[: settings.steps]]
        else:
            vision = {key: {"color": rgb, "shape": rgb.shape} for key, rgb in images.items()}
            extras = {
                "data_format_version": "v1.0",
                "env_idx": 0,
                "additional_info": {"frequency": settings.rate},
            }
            client.call(
                "update_obs", {"instruction": request.instruction, "state": state, "vision": vision, **extras}
            )
            actions = client.call("get_action")
            rows = [
                np.concatenate([numbers(find(action, key), key, len(each)) for key, each in state.items()])
                for action in (actions[: settings.steps] if isinstance(actions, list) else ())
            ]
        if not rows:
            raise ValueError("its chunk is empty")
        return np.array(rows)

    def _connected(self, anew: bool) -> OpenpiClient | XPolicyLabClient:
        settings = self._settings
        if anew:
            self._hang_up()
        if self._client is None and settings.protocol == "xpolicylab":
            self._client = XPolicyLabClient(settings.url, settings.seconds, settings.generation)
            self._client.call("reset")
        elif self._client is None:
            key = settings.api_key_env and os.environ.get(settings.api_key_env)
            if settings.api_key_env and not key:
                raise ValueError(f"{settings.api_key_env} was not set when the evaluator started")
            headers = {"Authorization": f"Api-Key {key}"} if key else None
            self._client = OpenpiClient(settings.url, settings.seconds, headers)
        return self._client

    def _hang_up(self) -> None:
        if self._client:
            self._client.close()
        self._client = None


def _grippers(body: Body) -> dict[int, tuple[float, float]]:
    """The least and the widest opening of each channel that is one."""
    hands = [arm.hand for arm in body.arms if arm.hand and len(arm.hand.channels) == 1]
    return {body.space.indices(hand.channels)[0]: (hand.openings[0], hand.openings[-1]) for hand in hands}


def _padded(rgb: NDArray[np.uint8], side: int) -> NDArray[np.uint8]:
    """The whole picture, centred in a black square, as openpi's policies are trained on."""
    height, width = (max(length * side // max(rgb.shape[:2]), 1) for length in rgb.shape[:2])
    square = np.zeros((side, side, 3), np.uint8)
    top = (side - height) // 2
    left = (side - width) // 2
    square[top : top + height, left : left + width] = cv2.resize(
        rgb, (width, height), interpolation=cv2.INTER_AREA
    )
    return square
