from collections import Counter
from itertools import product

import pytest

from arbiter_bot import Board, Position, odds, pb


@pytest.fixture
def position():
    """West is 0-1-2 and East is 3-4. There is a border from 2 to 3, and none back."""
    neighbours = [[1], [0, 2], [1, 3], [4], [3]]
    territories = [
        pb.Territory(name=name, continent=number // 3, neighbours=neighbours[number])
        for number, name in enumerate(["Ash", "Birch", "Cedar", "Deal", "Elm"])
    ]
    continents = [
        pb.Continent(name="West", bonus=4, territories=[0, 1, 2]),
        pb.Continent(name="East", bonus=1, territories=[3, 4]),
    ]
    cards = [pb.Card(picture=pb.PICTURE_WILD), pb.Card(picture=pb.PICTURE_CAVALRY, territory=1)]
    game = pb.Game(
        map=pb.Map(territories=territories, continents=continents, cards=cards),
        missions=[pb.Mission(text="Other"), pb.Mission(text="Hold East")],
    )
    view = pb.View(
        seat=1,
        owners=[1, 1, 1, 1, 0],
        armies=[5, 1, 2, 3, 7],
        hand=[1],
        statuses=[pb.STATUS_PLAYING] * 2,
        missions=[pb.MissionProgress(mission=1, have=1, need=2)],
    )
    legal = pb.Legal(fortifies=[pb.FortifyRange(sources=[0, 2], targets=[0, 1, 2])])
    return Position(game, pb.Prompt(view=view, legal=legal, time_left_ms=1500))


def test_the_board_knows_directions(position):
    board = position.board
    assert board is Board.of(position.game.map)
    assert board.approaches[3] == (2, 4)
    assert [continent.entrances for continent in board.continents] == [(), (3,)]
    assert board.path(0, 4) == [0, 1, 2, 3, 4]
    assert board.path(0, 4, through=position.is_mine) == [0, 1, 2, 3, 4]
    assert board.path(0, 4, through=lambda territory: territory != 2) is None
    assert board.path(4, 0) is None
    assert board.path(2, 2) == [2]
    assert board.distances(1) == {1: 0, 0: 1, 2: 1, 3: 2, 4: 3}
    assert board.find("cedar") == 2


def test_a_position_answers_questions(position):
    assert (position.territories(), position.territories(0)) == ([0, 1, 2, 3], [4])
    assert (position.borders(), position.targets(3), position.targets(2)) == ([3], [4], [])
    assert (position.threat(3), position.threat(2)) == (6, 0)
    assert (position.holder(0), position.holder(1), position.missing(1)) == (1, None, [4])
    assert (position.income(), position.income(0)) == (7, 3)
    assert list(position.fortifications()) == [(0, 1), (0, 2), (2, 0), (2, 1)]
    assert position.win_chance(3, 4) == odds.win_chance(3, 7)
    assert position.hand[1].territory == 1
    assert [(each.text, each.have, each.need) for each in position.missions] == [
        ("Hold East", 1, 2)
    ]
    assert (position.time_left, position.rejection) == (1.5, None)


def test_odds_match_known_values():
    assert odds.roll(3, 2) == ((0, 2, 2890 / 7776), (1, 1, 2611 / 7776), (2, 0, 2275 / 7776))
    assert odds.win_chance(2, 1) == pytest.approx(15 / 36)
    assert odds.win_chance(3, 1) == pytest.approx(125 / 216 + 91 / 216 * 15 / 36)
    assert odds.win_chance(3, 1, floor=2) == pytest.approx(125 / 216)
    assert odds.win_chance(11, 10) == pytest.approx(0.568, abs=0.0005)
    assert (odds.win_chance(1, 1), odds.win_chance(1, 0), odds.win_chance(2, 1, 9)) == (0, 1, 0)
    with pytest.raises(ValueError, match="no battle"):
        odds.win_chance(-1, 1)


@pytest.mark.parametrize("floor", [1, 2, 3, 7])
@pytest.mark.parametrize(
    ("attackers", "defenders", "error"),
    [(9, 4, 1e-12), (30, 28, 1e-12), (262, 301, 0.002), (305, 340, 0.002), (400, 2, 0.002)],
)
def test_the_chance_agrees_with_the_outcomes(attackers, defenders, floor, error):
    outcomes = odds.outcomes(attackers, defenders, floor)
    assert sum(outcomes.values()) == pytest.approx(1)
    wins = sum(chance for (_, left), chance in outcomes.items() if left == 0)
    assert odds.win_chance(attackers, defenders, floor) == pytest.approx(wins, abs=error)


def test_huge_armies_need_no_table():
    assert odds.win_chance(10**9, 10**9) == 1


@pytest.mark.parametrize("attack_dice", [1, 2, 3])
@pytest.mark.parametrize("defence_dice", [1, 2])
def test_a_roll_agrees_with_every_throw_of_the_dice(attack_dice, defence_dice):
    losses = Counter()
    for dice in product(range(6), repeat=attack_dice + defence_dice):
        sides = (sorted(side, reverse=True) for side in (dice[:attack_dice], dice[attack_dice:]))
        wins = [attack > defence for attack, defence in zip(*sides, strict=False)]
        losses[wins.count(False), wins.count(True)] += 1
    expected = tuple((*lost, losses[lost] / losses.total()) for lost in sorted(losses))
    assert odds.roll(attack_dice, defence_dice) == expected
