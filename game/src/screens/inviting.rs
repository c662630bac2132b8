//! Hosting for a friend in another home: the invitation, and who can use it.

use bevy::clipboard::Clipboard;
use slipframe_rollback::host::{Host, Reach};

use super::pages::{MENU_WIDTH, inset, paragraph, remark, show_menu};
use super::waiting::{drive_meanwhile, invitation_row};
use crate::navigation::Navigator;
use crate::notices::Notices;
use crate::session::online::Online;
use crate::storage::{MAX_SERVER_CHARACTERS, Settings};
use crate::theme::{ACCENT, BAD, GOOD};
use crate::ui::{Element, Ui, panel};

pub(super) const PAGE_WIDTH: f32 = MENU_WIDTH + 140.0;

/// Returns whether the player has pressed Enter in it.
pub(super) fn forwarded_row(ui: &mut Ui, settings: &mut Settings) -> bool {
    let entered = ui.field(
        tr!("inviting-forwarded-address"),
        &mut settings.forwarded_address,
        MAX_SERVER_CHARACTERS,
    );
    ui.add(match settings.forwarded() {
        Ok(_) => remark(tr!("inviting-forwarding-advice")),
        Err(fault) => remark(fault).color(BAD),
    });
    entered
}

pub(super) fn reach_plate(reach: &Reach) -> Element {
    let mut advice = reach.advice().into_iter();
    let color = if reach.can_host() == Some(true) { GOOD } else { ACCENT };
    inset()
        .children(advice.next().map(|verdict| paragraph(verdict).color(color)))
        .children(advice.map(remark))
}

/// Returns whether the player leaves.
pub(super) fn page(
    ui: &mut Ui,
    navigator: &mut Navigator,
    online: &mut Online,
    settings: &mut Settings,
    clipboard: &mut Clipboard,
    notices: &mut Notices,
) -> bool {
    let mut page = panel(tr!("invite-a-friend")).width(PAGE_WIDTH);
    if let Some(reach) = online.plan.internet_host().and_then(Host::reach) {
        ui.page("invitation");
        invitation_row(ui, online, clipboard, notices);
        // Rows stay once they have come, or the focus would fall on Cancel.
        drive_meanwhile(ui, navigator, online);
        online.offers_forwarding |=
            reach.obstacle.is_some() || !settings.forwarded_address.is_empty();
        if online.offers_forwarding
            && forwarded_row(ui, settings)
            && let (Some(host), Ok(address)) = (online.plan.internet_host(), settings.forwarded())
        {
            host.set_forwarded(address);
        }
        let news = match &online.copied_invitation {
            Some(copied) if *copied != reach.invitation => {
                paragraph(tr!("inviting-changed")).color(ACCENT)
            }
            _ => paragraph(tr!("inviting-advice")),
        };
        page = page.child(news).child(reach_plate(&reach));
    } else {
        ui.page("asking the router");
        page = page.child(paragraph(tr!("inviting-asking-router")));
    }
    let leave = ui.back(tr!("cancel"));
    let page = page.child(ui.rows());
    show_menu(ui, page);
    leave
}
