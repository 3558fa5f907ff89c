//! Fits a network to positions and their targets.

use arbiter_risk::house::training::{UNITS, ValueNetwork};
use arbiter_risk::luck::Chances;
use arbiter_risk::risk::Seat;

use crate::adam::Adam;

const BATCH_SIZE: u64 = 256;
const DECAY: f32 = 0.01;

/// Each playing seat's features.
pub(super) type Position<const N: usize> = Vec<(Seat, [f32; N])>;

/// `draw` puts an example's position in its argument, and returns its target. Returns the mean loss.
pub(super) fn fit<const N: usize>(
    network: &mut ValueNetwork<N>,
    batches: u64,
    adam: &mut Adam,
    learning_rate: f32,
    mut draw: impl FnMut(&mut Position<N>) -> Chances,
) -> f32 {
    let mut loss = 0.0;
    let mut position = Position::new();
    for batch in 0..batches {
        let mut gradient = ValueNetwork::from_fn(|| 0.0);
        for _ in 0..BATCH_SIZE {
            let target = draw(&mut position);
            loss += f64::from(add_gradient(network, &position, &target, &mut gradient));
        }
        // Ending each epoch on small steps leaves less of the last batches' noise.
        let learning_rate = learning_rate * (2.0 - 2.0 * batch as f32 / batches as f32).min(1.0);
        adam.descend(network.0.as_flattened_mut(), gradient.0.as_flattened(), learning_rate, DECAY);
    }
    (loss / (batches * BATCH_SIZE) as f64) as f32
}

/// Adds the gradient of the cross-entropy, and returns the cross-entropy.
fn add_gradient<const N: usize>(
    network: &ValueNetwork<N>,
    position: &Position<N>,
    target: &Chances,
    gradient: &mut ValueNetwork<N>,
) -> f32 {
    let mut loss = 0.0;
    for ((seat, features), chance) in position.iter().zip(network.chances(position)) {
        let target = target[seat.index()];
        loss -= target * libm::logf(chance.max(1e-9));
        let error = chance - target;
        let units = network.units(features);
        let slopes: [f32; UNITS] = std::array::from_fn(|unit| {
            let square = 4.0 * units[unit] * units[unit];
            error * network.0[N + 1][unit] * square / (square + 1.0)
        });
        let inputs = features.iter().chain(&[1.0]);
        for (row, input) in gradient.0.iter_mut().zip(inputs).filter(|(_, input)| **input != 0.0) {
            row.iter_mut().zip(slopes).for_each(|(sum, slope)| *sum += input * slope);
        }
        gradient.0[N + 1].iter_mut().zip(units).for_each(|(sum, unit)| *sum += error * unit);
    }
    loss
}
