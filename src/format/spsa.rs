//! Simultaneous perturbation stochastic approximation (Spall, 1992). Games come in pairs, with every
//! parameter nudged one way in the first and the other way in the second. The parameters then move
//! toward the game that went better.

use crate::spec::Param;

/// As shares of a parameter's range: the first nudge, and the first move for a whole win's difference.
const FIRST_NUDGE: f64 = 0.22;
const FIRST_GAIN: f64 = 0.02;
/// Both shrink as a power of the pairs played, which are counted in this unit.
const PAIRS_PER_UNIT: f64 = 500.0;
const NUDGE_DECAY: f64 = 0.25;
const GAIN_DECAY: f64 = 0.602;

pub(crate) struct Spsa {
    params: Vec<Param>,
    /// The parameters at the start and after each batch, from 0 to 1 within their ranges.
    path: Vec<Vec<f64>>,
}

fn decayed(first: f64, pair: u32, decay: f64) -> f64 {
    first / libm::pow(1.0 + f64::from(pair) / PAIRS_PER_UNIT, decay)
}

/// For each parameter in one pair of games: the nudge's sign, and a fraction for rounding. They
/// depend on the pair's number alone, so that a run can resume.
fn draws(pair: u32) -> impl Iterator<Item = (f64, f64)> {
    let mut random = blake3::Hasher::new().update(&pair.to_le_bytes()).finalize_xof();
    std::iter::repeat_with(move || {
        let mut bytes = [0; 2];
        random.fill(&mut bytes);
        (if bytes[0] < 128 { 1.0 } else { -1.0 }, f64::from(bytes[1]) / 256.0)
    })
}

fn range(param: &Param) -> f64 {
    param.max - param.min
}

impl Spsa {
    /// Each parameter's `min` must be below its `max`.
    pub(crate) fn new(params: Vec<Param>) -> Self {
        let start = params.iter().map(|param| (param.value - param.min) / range(param)).collect();
        Self { params, path: vec![start] }
    }

    pub(crate) fn batches(&self) -> usize {
        self.path.len() - 1
    }

    /// The values for the two games of a pair, around where the first `batches` led.
    pub(crate) fn trials(&self, pair: u32, batches: usize) -> [Vec<f64>; 2] {
        let nudge = decayed(FIRST_NUDGE, pair, NUDGE_DECAY);
        [1.0, -1.0].map(|side| {
            let mut values = Vec::new();
            let centres = self.params.iter().zip(&self.path[batches]);
            for ((param, at), (sign, fraction)) in centres.zip(draws(pair)) {
                // With less than half a step, most pairs would not differ in a whole number.
                let least = if param.is_whole { 0.5 } else { 0.0 };
                let nudge = (nudge * range(param)).max(least);
                let value = param.min + at * range(param) + side * sign * nudge;
                let value = if param.is_whole { (value + fraction).floor() } else { value };
                values.push(value.clamp(param.min, param.max));
            }
            values
        })
    }

    /// Takes each pair's number, and by how much its first game's score beat its second's.
    pub(crate) fn add_batch(&mut self, leads: impl Iterator<Item = (u32, f64)>) {
        let mut point = self.path[self.batches()].clone();
        for (pair, lead) in leads {
            let step = lead * decayed(FIRST_GAIN, pair, GAIN_DECAY);
            point.iter_mut().zip(draws(pair)).for_each(|(at, (sign, _))| *at += sign * step);
        }
        self.path.push(point.into_iter().map(|at| at.clamp(0.0, 1.0)).collect());
    }

    /// The best guess after the first `batches`: the mean over the last quarter of them, to a
    /// thousandth of each range or finer.
    pub(crate) fn values_after(&self, batches: usize) -> Vec<f64> {
        let recent = &self.path[batches - batches / 4..=batches];
        let mut values = Vec::new();
        for (index, param) in self.params.iter().enumerate() {
            let mean = recent.iter().map(|point| point[index]).sum::<f64>() / recent.len() as f64;
            let decimals = if param.is_whole { 0.0 } else { (3.0 - range(param).log10()).ceil() };
            let rounded = format!("{:.*}", decimals as usize, param.min + mean * range(param));
            // Adding zero takes the sign off -0.
            values.push(
                rounded.parse::<f64>().expect("it is a number").clamp(param.min, param.max) + 0.0,
            );
        }
        values
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn it_finds_the_best_values_from_wins_and_losses_alone() {
        let fraction = |value| Param { value, min: 0.0, max: 1.0, is_whole: false };
        let whole = Param { value: 1.0, min: 1.0, max: 5.0, is_whole: true };
        let large = Param { value: 900.0, min: -1000.0, max: 1000.0, is_whole: false };
        let params = vec![fraction(0.0), fraction(0.9), whole, large];
        let best = [0.6, 0.0, 4.0, -200.0];
        let misses = |values: &[f64]| -> Vec<f64> {
            (0..4).map(|index| (values[index] - best[index]) / range(&params[index])).collect()
        };
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let mut spsa = Spsa::new(params.clone());
        for batch in 0..300 {
            let mut lead = |pair| {
                let [first, second] = spsa.trials(pair, spsa.batches()).map(|values| {
                    assert_eq!(values[2].fract(), 0.0);
                    assert!(values.iter().zip(&params).all(|(v, p)| (p.min..=p.max).contains(v)));
                    let loss: f64 = misses(&values).iter().map(|miss| miss * miss).sum();
                    f64::from(rng.random_bool(0.5 * (-2.0 * loss).exp()))
                });
                (pair, first - second)
            };
            let leads: Vec<_> = (32 * batch..32 * (batch + 1)).map(&mut lead).collect();
            spsa.add_batch(leads.into_iter());
        }
        let found = spsa.values_after(spsa.batches());
        assert!(misses(&found).iter().all(|miss| miss.abs() < 0.1), "{found:?}");
        assert_eq!(spsa.values_after(0), [0.0, 0.9, 1.0, 900.0]);
    }
}
