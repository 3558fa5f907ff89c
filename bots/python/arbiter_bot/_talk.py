"""One seat's side of the talk in a game: what it has yet to send, and what it has heard."""

from collections import deque

from . import pb
from ._log import logger
from .position import Position

MAX_MESSAGE_CHARS = 500
# One more than a turn allows, so that the arbiter reports what is too much.
MAX_UNSENT = 11
# More than five seats can say in a whole set-up.
MAX_HEARD = 4096


class Conversation:
    """Holds talk back until the seat's own turn, and keeps it until an order is accepted."""

    def __init__(self) -> None:
        self._unsent = pb.Reply()
        self._last_sent = pb.Reply()
        self._heard: deque[pb.Said] = deque(maxlen=MAX_HEARD)
        self._is_own_turn = False
        self._negotiated_round = 0

    def say(self, text: str, to: int | None) -> None:
        if to is not None and not _is_seat(to):
            return
        text = text[:MAX_MESSAGE_CHARS].encode(errors="replace").decode()
        message = pb.Say(to=to, text=text)
        # A method that is asked again after a rejection is likely to repeat itself.
        if message not in self._unsent.say and len(self._unsent.say) < MAX_UNSENT:
            self._unsent.say.append(message)

    def offer_truce(self, seat: int, rounds: int) -> None:
        if not _is_seat(seat):
            return
        offer = pb.OfferTruce(to=seat, rounds=max(rounds, 0))
        offers = self._unsent.offer_truce
        for earlier in offers:
            if earlier.to == seat:
                earlier.CopyFrom(offer)
                return
        if len(offers) < MAX_UNSENT:
            offers.append(offer)

    def accept_truce(self, seat: int) -> None:
        accepted = self._unsent.accept_truce
        if _is_seat(seat) and seat not in accepted and len(accepted) < MAX_UNSENT:
            accepted.append(seat)

    def follow(self, position: Position) -> None:
        """Takes in a new prompt, before the bot sees it."""
        self._is_own_turn = position.view.turn == position.seat
        if position.rejection is None:
            for cause in position.prompt.diplomacy.dropped:
                logger().warning("game %d: talk dropped: %s", position.prompt.game_id, cause)
        else:
            self._unsent.MergeFrom(self._last_sent)
        for message in position.messages:
            # A copy, or it would keep alive the whole batch that it came in.
            self._heard.append(pb.Said.FromString(message.SerializeToString()))

    def is_time_to_negotiate(self, position: Position) -> bool:
        if not self._is_own_turn or position.rejection is not None:
            return False
        # In the set-up every decision is a turn, after which an offer lapses.
        if position.view.round == 0:
            return bool(position.offers)
        return position.view.round != self._negotiated_round

    def begin_negotiating(self, position: Position) -> list[pb.Said]:
        """Returns what was heard since the last time."""
        self._negotiated_round = position.view.round
        heard = list(self._heard)
        self._heard.clear()
        return heard

    def take_talk(self) -> bytes:
        """What goes with the next reply, as an encoded `Reply`."""
        self._last_sent = pb.Reply()
        if self._is_own_turn:
            self._last_sent = self._unsent
            self._unsent = pb.Reply()
        return self._last_sent.SerializeToString()


def _is_seat(owner: int) -> bool:
    """An owner such as `NEUTRAL` cannot even be sent. The arbiter checks any other number."""
    if owner < 0:
        logger().warning("talk dropped: %d is not a seat", owner)
    return owner >= 0
