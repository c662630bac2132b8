//! What a ranked race shows over the road: the rival before the countdown, and the budget.

use bevy::prelude::*;
use slipframe_netcode::RankedView;
use slipframe_netcode::league::protocol::BUDGET;

use crate::hud::card;
use crate::session::online::Online;
use crate::session::racer::RaceSnapshot;
use crate::theme::{ACCENT, BAD, LINE, PANEL, paint};
use crate::ui::{Element, Spot, Ui, column, heading, row, text};
use crate::words;

const GAUGE_WIDTH: f32 = 202.0;

pub fn show(ui: &mut Ui, online: &Online) {
    let (Some(ranked), Some(race)) = (&online.snapshot.player.ranked, &online.snapshot.race) else {
        return;
    };
    if race.view.frame == 0 {
        ui.page("the rival");
        ui.show(introduction(ranked, race));
    } else if !ranked.budget_spent.is_zero() {
        ui.place(Spot::TopRight, [budget(ranked)]);
    }
}

pub fn introduction(ranked: &RankedView, race: &RaceSnapshot) -> Element {
    let (rules, own) = (&race.view.game, race.view.seat);
    let driver = |seat: usize| {
        let (name, car) = (words::name(&race.names[seat]), rules.cars()[seat]);
        let facts = tr!(
            "ranked-rating-and-car",
            rating = ranked.ratings[seat].to_string(),
            car = words::car(car.model)
        );
        column().centered().child(heading(name, 30.0).color(paint(car))).child(text(facts, 18.0))
    };
    let drivers =
        row().gap(26.0).child(driver(own)).child(text(tr!("ranked-against"), 18.0).muted());
    let track = words::race(rules);
    let plate = column().centered().gap(12.0).pad(30.0, 20.0).round(14.0).fill(PANEL);
    let plate =
        plate.child(drivers.child(driver(1 - own))).child(heading(track, 22.0).color(ACCENT));
    column().cover().align(AlignItems::Center).pad(0.0, 140.0).child(plate)
}

fn budget(ranked: &RankedView) -> Element {
    let share = ranked.budget_spent.div_duration_f32(BUDGET);
    let (color, outlook) = match ranked.budget_spent > BUDGET {
        true => (BAD, tr!("ranked-over-limit")),
        false => (ACCENT, tr!("ranked-within-limit")),
    };
    let spent = tr!(
        "ranked-late-for",
        seconds = words::decimal(ranked.budget_spent.as_secs_f32(), 1),
        limit = BUDGET.as_secs()
    );
    let filled = row().size(GAUGE_WIDTH * share.min(1.0), 6.0).round(3.0).fill(color);
    let gauge = row().size(GAUGE_WIDTH, 6.0).round(3.0).fill(LINE).child(filled);
    let plate = card().gap(5.0).width(230.0).child(heading(spent, 17.0).color(color));
    plate.child(gauge).child(text(outlook, 14.0).wrap())
}
