//! One roll of the dice.

use std::fmt;

use super::{Chance, Stream};

/// The dice of one roll, each side's highest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Roll {
    // 0 is a die that was not rolled.
    attacker: [u8; 3],
    defender: [u8; 2],
}

impl Roll {
    #[inline]
    pub(crate) fn throw(chance: &mut impl Chance, attacker_dice: u32, defender_dice: u32) -> Self {
        let mut die =
            |rolled: bool| if rolled { chance.below(Stream::Dice, 6) as u8 + 1 } else { 0 };
        let a = die(attacker_dice > 0);
        let b = die(attacker_dice > 1);
        let c = die(attacker_dice > 2);
        let d = die(defender_dice > 0);
        let e = die(defender_dice > 1);
        let high = a.max(b).max(c);
        let low = a.min(b).min(c);
        Self { attacker: [high, a + b + c - high - low, low], defender: [d.max(e), d.min(e)] }
    }

    /// The attacker's dice.
    #[inline]
    pub fn attacker(&self) -> &[u8] {
        rolled(&self.attacker)
    }

    /// The defender's dice.
    #[inline]
    pub fn defender(&self) -> &[u8] {
        rolled(&self.defender)
    }

    /// How many dice the attacker and the defender rolled after their first.
    #[inline]
    pub(super) fn extra_dice(self) -> (usize, usize) {
        let [_, second, third] = self.attacker;
        (usize::from(second > 0) + usize::from(third > 0), usize::from(self.defender[1] > 0))
    }

    /// The armies that the attacker and the defender lose. The defender wins ties.
    #[inline]
    pub fn losses(self) -> (u32, u32) {
        let both_have_two = self.attacker[1] > 0 && self.defender[1] > 0;
        let won = u32::from(self.attacker[0] > self.defender[0])
            + u32::from(both_have_two & (self.attacker[1] > self.defender[1]));
        (1 + u32::from(both_have_two) - won, won)
    }

    /// The five dice as the digits of one number, as the protocol has them.
    #[inline]
    pub(crate) fn digits(self) -> u32 {
        let [a, b, c] = self.attacker.map(u32::from);
        let [d, e] = self.defender.map(u32::from);
        a * 10_000 + b * 1000 + c * 100 + d * 10 + e
    }

    #[inline]
    pub(crate) fn from_digits(digits: u32) -> Option<Self> {
        let die = |unit: u32| (digits / unit % 10) as u8;
        let a = die(10_000);
        let b = die(1000);
        let c = die(100);
        let d = die(10);
        let e = die(1);
        let faces = digits < 100_000 && (1..=6).contains(&a) && (1..=6).contains(&d);
        (faces && a >= b && b >= c && d >= e)
            .then_some(Self { attacker: [a, b, c], defender: [d, e] })
    }
}

#[inline]
fn rolled(dice: &[u8]) -> &[u8] {
    &dice[..dice.iter().filter(|&&die| die > 0).count()]
}

/// As in `653:42`.
impl fmt::Display for Roll {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.attacker().iter().try_for_each(|die| write!(f, "{die}"))?;
        f.write_str(":")?;
        self.defender().iter().try_for_each(|die| write!(f, "{die}"))
    }
}
