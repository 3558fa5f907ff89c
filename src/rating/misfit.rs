//! What the model's misfit does to the intervals.
//!
//! A bot may beat strong opponents more often than its rating says, and weak ones less. Its results
//! then vary more about the model's chances than the model supposes, and so does its rating.

use nalgebra::{DMatrix, DVector};

use super::model::Model;

/// Widens each fitted bot's variance by the ratio of its squared errors to those that are expected.
pub(super) fn widen(model: &Model, parameters: &DVector<f64>, covariance: &mut DMatrix<f64>) {
    let Some(wins) = &model.results.lineup_wins else { return };
    let bots = model.results.bot_wins.len();
    let mut observed = vec![0.0; bots];
    let mut expected = vec![0.0; bots];
    let chances = model.chances(parameters);
    for (lineup, games) in &model.lineups {
        let seats = lineup.bots().zip(chances(lineup).0).zip(wins[lineup]);
        for ((bot, chance), won) in seats {
            observed[bot] += won.count() * (1.0 - 2.0 * chance) + games * chance * chance;
            expected[bot] += games * chance * (1.0 - chance);
        }
    }
    for bot in (0..bots).filter(|bot| !model.results.known.contains_key(bot)) {
        if observed[bot] > expected[bot] && expected[bot] > 0.0 {
            let factor = (observed[bot] / expected[bot]).sqrt();
            covariance.row_mut(bot).scale_mut(factor);
            covariance.column_mut(bot).scale_mut(factor);
        }
    }
}
