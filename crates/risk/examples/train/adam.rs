//! The Adam optimiser (Kingma and Ba, 2015).

pub(super) struct Adam {
    /// For each weight: the running means of its slope and of that squared.
    moments: Vec<(f32, f32)>,
    /// How much of each running mean is still its starting 0.
    bias: (f32, f32),
}

impl Adam {
    pub(super) fn new(weights: usize) -> Self {
        Self { moments: vec![(0.0, 0.0); weights], bias: (1.0, 1.0) }
    }

    /// Moves the weights down the slopes, and toward 0 by `decay`.
    pub(super) fn descend(
        &mut self,
        weights: &mut [f32],
        slopes: &[f32],
        learning_rate: f32,
        decay: f32,
    ) {
        self.bias = ((0.9 * self.bias.0).max(1e-9), (0.999 * self.bias.1).max(1e-9));
        let correction = (1.0 - self.bias.1).sqrt() / (1.0 - self.bias.0);
        for ((weight, slope), (mean, square)) in
            weights.iter_mut().zip(slopes).zip(&mut self.moments)
        {
            // The offset keeps an unused weight's means clear of subnormal numbers, which are slow.
            *mean += 0.1 * (slope + 1e-12 - *mean);
            *square += 0.001 * (slope * slope + 1e-12 - *square);
            *weight -=
                learning_rate * (correction * *mean / (square.sqrt() + 1e-4) + decay * *weight);
        }
    }
}
