import pytest

from arbiter_bot import orders, pb
from arbiter_bot._replies import game_field, replies_request, reply_entry


@pytest.mark.parametrize("number", [0, 127, 128, 16_383, 16_384, 2**32 - 1])
@pytest.mark.parametrize(
    "order",
    [pb.Order(), orders.done(), orders.deploy(dict.fromkeys(range(5000), 1))],
    ids=pb.Order.ByteSize,
)
def test_replies_read_as_protobuf_would_have_written_them(number, order):
    entry = reply_entry(game_field(number), number // 2, order)
    reply = pb.Reply(game_id=number, decision_id=number // 2, order=order)
    expected = pb.PlayRequest(replies=pb.Replies(replies=[reply, reply]))
    assert pb.PlayRequest.FromString(replies_request([entry, entry])) == expected
