"""Every message and enum of the protocol, under one name."""

# ruff: noqa: F403
from ._proto.arbiter.v1.play_pb2 import *  # type: ignore[assignment, unused-ignore]
from ._proto.risk.v1.event_pb2 import *
from ._proto.risk.v1.game_pb2 import *
from ._proto.risk.v1.order_pb2 import *
from ._proto.risk.v1.view_pb2 import *
