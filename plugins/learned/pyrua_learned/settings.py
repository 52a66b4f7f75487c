"""`learned.toml`: the operator's choice of models and servers. No workspace can change it."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from pyrua.registry import read_plugin_settings


class Sam(Struct, forbid_unknown_fields=True):
    """Models are names on the Hugging Face hub, or folders. `python` has PyTorch and Transformers.

    `detector` is an OWL-ViT, which finds what a text names. A match scores at least `min_score`.
    """

    model: str
    device: str | None = None
    python: str | None = None
    detector: str | None = None
    min_score: Annotated[float, Meta(ge=0, le=1)] | None = None


class Vla(Struct, forbid_unknown_fields=True):
    """`images` gives a camera, and `state` the channels, for each key of the policy's observation.

    An openpi action is the channels of `state` in order, or those of `action`; any further values are left
    out. An XPolicyLab action has the keys of `state`. `gripper` is the policy's closed and open, and
    `velocity_scale` the speed that it means by 1. `steps` is how many actions of each chunk are used, at
    `rate` a second. `force` is the contact, in newtons, that each chunk declares.
    """

    protocol: Literal["openpi", "xpolicylab"]
    url: Annotated[str, Meta(pattern="^wss?://")]
    rate: Annotated[float, Meta(ge=0.1, le=1000)]
    state: Annotated[dict[str, list[str]], Meta(min_length=1)]
    images: dict[str, str | dict[str, str]] = {}
    action: list[str] | None = None
    joints: Literal["position", "velocity"] = "position"
    velocity_scale: Annotated[float, Meta(gt=0, le=1000)] = 1.0
    velocity_limit: Annotated[float, Meta(gt=0)] | None = None
    gripper: tuple[float, float] = (0.0, 1.0)
    gripper_threshold: Annotated[float, Meta(gt=0, lt=1)] | None = None
    steps: Annotated[int, Meta(ge=1, le=1000)] = 1000
    image_size: Annotated[int, Meta(ge=16, le=4096)] | None = None
    force: Annotated[float, Meta(gt=0)] | None = None
    channels_first: bool = False
    generation: Literal[1, 2] = 2
    api_key_env: str | None = None
    seconds: Annotated[float, Meta(gt=0, le=3600)] = 120.0

    def __post_init__(self) -> None:
        if not abs(self.gripper[1] - self.gripper[0]) > 0:
            raise ValueError("gripper must be two different numbers, for closed and open")
        if self.protocol == "xpolicylab" and (self.action or self.channels_first or self.api_key_env):
            raise ValueError("action, channels_first and api_key_env are for the protocol openpi")
        if self.protocol == "xpolicylab" and any(isinstance(each, dict) for each in self.images.values()):
            raise ValueError("for xpolicylab, images gives one camera for each key of vision")

    @property
    def cameras(self) -> list[str]:
        groups = ([each] if isinstance(each, str) else each.values() for each in self.images.values())
        return sorted({camera for group in groups for camera in group})


class Learned(Struct, forbid_unknown_fields=True):
    """`vla` is by robot."""

    format: Literal[1]
    sam: Sam | None = None
    vla: dict[str, Vla] = {}


def read_settings() -> Learned:
    return read_plugin_settings("learned", Learned, 1) or Learned(1)
