"""Replies in protobuf's encoding. Joining bytes takes half as long as filling in messages.

Encoded messages that are joined read as one message with the fields of both.
"""

from . import pb

_encode_order = pb.Order.SerializeToString

# A varint has seven bits of a number in each byte, and sets the eighth in all but its last.
_LAST = [bytes([bits]) for bits in range(0x80)]
_NOT_LAST = [bytes([bits | 0x80]) for bits in range(0x80)]
# A field's key, with the first byte of its length or its value.
_REPLY_HEADS = [b"\x0a" + byte for byte in _LAST]
_DECISION_HEADS = [b"\x10" + byte for byte in _NOT_LAST]
_ORDER_HEADS = [b"\x1a" + byte for byte in _LAST]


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
        return b"\x0a" + _varint(len(reply)) + reply
    encoded = _encode_order(order)
    size = len(encoded)
    reply_size = len(fields) + size + 5
    if reply_size < 0x80 and decision_id < 0x4000:
        # A varint may be longer than it needs to be, so one form serves nearly every reply.
        return b"".join(
            (
                _REPLY_HEADS[reply_size],
                fields,
                _DECISION_HEADS[decision_id & 0x7F],
                _LAST[decision_id >> 7],
                _ORDER_HEADS[size],
                encoded,
            )
        )
    reply = b"".join((fields, b"\x10", _varint(decision_id), b"\x1a", _varint(size), encoded))
    return b"\x0a" + _varint(len(reply)) + reply


def replies_request(entries: list[bytes]) -> bytes:
    """A `PlayRequest` with the replies of `reply_entry`."""
    replies = b"".join(entries)
    return b"\x12" + _varint(len(replies)) + replies
