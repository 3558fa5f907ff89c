"""Replies in protobuf's encoding. Joining bytes takes half as long as filling in messages.

Encoded messages that are joined read as one message with the fields of both.
"""

from . import pb

_encode_order = pb.Order.SerializeToString

# A varint has seven bits of a number in each byte, and sets the eighth in all but its last.
_LAST = [bytes([bits]) for bits in range(0x80)]
_NOT_LAST = [bytes([bits | 0x80]) for bits in range(0x80)]


def _varint(number: int) -> bytes:
    if number < 0x80:
        return _LAST[number]
    if number < 0x4000:
        return _NOT_LAST[number & 0x7F] + _LAST[number >> 7]
    return _NOT_LAST[number & 0x7F] + _varint(number >> 7)


def game_field(game_id: int) -> bytes:
    """A `Reply` that has only its `game_id`."""
    return b"\x08" + _varint(game_id)


def reply_entry(fields: bytes, decision_id: int, order: pb.Order | None) -> bytes:
    """A `Replies` of one reply, which has the encoded `fields`, this id and any order."""
    if order is None:
        reply = b"".join((fields, b"\x10", _varint(decision_id)))
    else:
        encoded = _encode_order(order)
        size = _varint(len(encoded))
        reply = b"".join((fields, b"\x10", _varint(decision_id), b"\x1a", size, encoded))
    return b"\x0a" + _varint(len(reply)) + reply


def replies_request(entries: list[bytes]) -> bytes:
    """A `PlayRequest` with the replies of `reply_entry`."""
    replies = b"".join(entries)
    return b"\x12" + _varint(len(replies)) + replies
