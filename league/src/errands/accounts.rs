//! Signing up, renaming and leaving.

use slipframe_netcode::league::protocol::{Notice, Profile};
use tracing::info;

use crate::names::Name;
use crate::node::Node;
use crate::refusal::Refusal;
use crate::store::{Player, Status};
use crate::visitor::Visitor;

pub fn key(visitor: &Visitor) -> Result<&str, Refusal> {
    visitor.key.as_deref().ok_or_else(|| Refusal::BadRequest("this needs a login".to_owned()))
}

async fn find(node: &Node, visitor: &Visitor) -> Result<Option<Player>, Refusal> {
    match node.store.player_with_key(key(visitor)?).await? {
        Some(player) if player.status == Status::Deleted => Err(Refusal::Banned),
        found => Ok(found),
    }
}

fn unless_banned(player: Player) -> Result<Player, Refusal> {
    if player.status == Status::Banned { Err(Refusal::Banned) } else { Ok(player) }
}

/// One who may play.
pub async fn player(node: &Node, visitor: &Visitor) -> Result<Player, Refusal> {
    unless_banned(find(node, visitor).await?.ok_or(Refusal::Unknown)?)
}

pub async fn look(node: &Node, visitor: &Visitor) -> Result<Notice, Refusal> {
    Ok(Notice::Profile(find(node, visitor).await?.map(|player| Profile {
        rating: player.shown_rating(),
        wins: player.wins,
        losses: player.losses,
        is_banned: player.status == Status::Banned,
        name: player.name,
    })))
}

/// A name that is taken does not count against the address.
async fn claim(
    node: &Node,
    visitor: &Visitor,
    typed: &str,
    own: Option<i64>,
) -> Result<Name, Refusal> {
    let name = Name::parse(typed)?;
    if node.store.players_called(&name).await?.iter().any(|holder| Some(holder.id) != own) {
        return Err(Refusal::NameTaken);
    }
    let limit = node.settings.max_sign_ups_per_day.get();
    node.sign_ups.check_key(&visitor.source).map_err(|_| Refusal::SignUps(limit))?;
    Ok(name)
}

pub async fn sign_up(node: &Node, visitor: &Visitor, typed: &str) -> Result<Notice, Refusal> {
    if find(node, visitor).await?.map(unless_banned).transpose()?.is_none() {
        let name = claim(node, visitor, typed, None).await?;
        if !node.store.sign_up(key(visitor)?, &name, &visitor.dialled).await? {
            return Err(Refusal::NameTaken);
        }
        info!(name = name.text, "signed up");
    }
    look(node, visitor).await
}

/// A "league" that only forwards to this one must not have a player change their account here, in the
/// belief that it is another. Gives what to tell one who may be misled so.
pub async fn doubt_address(
    node: &Node,
    visitor: &Visitor,
    player: &Player,
) -> Result<Option<Notice>, Refusal> {
    let joined_at = node.store.joined_at(player.id).await?;
    let is_sure = visitor.knows_this_league || joined_at.as_ref() == Some(&visitor.dialled);
    // So that a player whose address was never stored is asked only once.
    if is_sure && joined_at.is_none() {
        node.store.set_joined_at(player.id, &visitor.dialled).await?;
    }
    Ok((!is_sure).then_some(Notice::JoinedAt(joined_at)))
}

pub async fn rename(node: &Node, visitor: &Visitor, typed: &str) -> Result<Notice, Refusal> {
    let player = player(node, visitor).await?;
    if let Some(doubt) = doubt_address(node, visitor, &player).await? {
        return Ok(doubt);
    }
    let name = claim(node, visitor, typed, Some(player.id)).await?;
    if !node.store.rename(player.id, &name).await? {
        return Err(Refusal::NameTaken);
    }
    info!(from = player.name, to = name.text, "renamed");
    look(node, visitor).await
}

pub async fn delete(node: &Node, visitor: &Visitor) -> Result<Notice, Refusal> {
    let player = find(node, visitor).await?.ok_or(Refusal::Unknown)?;
    if let Some(doubt) = doubt_address(node, visitor, &player).await? {
        return Ok(doubt);
    }
    node.store.delete_player(player.id, key(visitor)?).await?;
    Ok(Notice::Profile(None))
}
