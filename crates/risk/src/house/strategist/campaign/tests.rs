use super::*;
use crate::house::HouseBot;
use crate::house::tests::harness::{game_on, generated};
use crate::risk::{Mode, Phase};
use crate::sim::Simulation;

/// Calls `check` at the start of each turn of a few games on a large map.
fn for_each_turn(mut check: impl FnMut(&View, &BoardSummary)) {
    for (seed, fog) in [(0, "false"), (1, "true")] {
        let options = [("setup", "auto"), ("round_limit", "25"), ("fog", fog)];
        let game = game_on(generated(400, seed), Mode::Domination, 4, &options);
        let mut summary = BoardSummary::new(game.map());
        let watch = |sim: &Simulation| {
            let view = &sim.prompt().unwrap().view;
            if view.phase == Some(Phase::Deploy) {
                summary.update(view);
                check(view, &summary);
            }
            false
        };
        Simulation::new(game, seed).play_until(|start| HouseBot::Strategist.new_bot(start), watch);
    }
}

#[test]
fn a_corridor_gives_the_campaign_that_a_whole_search_does() {
    let mut planner = CampaignPlanner::default();
    let mut found = 0;
    for_each_turn(|view, summary| {
        planner.survey(view);
        let aims = summary.continents(view.map()).map(Aim::BreakContinent);
        for aim in aims.filter(|aim| aim.lacks(view, summary) > 0) {
            let task = Task::new(view, &aim);
            let Some(quick) = planner.search_corridor(task, summary, 0.4) else { continue };
            planner.reset(task, summary, 0.4);
            assert_eq!(quick.attacks, planner.search(task, 1, None).unwrap().attacks);
            found += 1;
        }
    });
    assert!(found > 100, "{found}");
}

#[test]
fn earlier_plans_and_a_margin_change_no_campaign_that_is_affordable() {
    let mut planner = CampaignPlanner::default();
    for_each_turn(|view, summary| {
        planner.forget_board();
        let continents = summary.continents(view.map()).take(8);
        let holds = continents.map(|id| Aim::HoldContinents([id].into_iter().collect()));
        let rivals = view.game.seats().filter(|&seat| seat != view.seat);
        for aim in rivals.map(Aim::Eliminate).chain(holds) {
            let alone = CampaignPlanner::default().plan(view, summary, &aim, 0.4);
            for margin in [-1.4, 1.1] {
                let affordable = |campaign: Option<Campaign>| {
                    campaign.filter(|each| each.shortfall(margin) == 0).map(|each| each.attacks)
                };
                let within = planner.plan_within(view, summary, &aim, 0.4, Some(margin));
                assert_eq!(affordable(within), affordable(alone.clone()));
            }
        }
    });
}
