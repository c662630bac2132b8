//! Slipframe's programs, run together as a player would run them. One scenario a file.
//!
//! The programs must be built first, which `scripts/test` sees to.
#![cfg(target_os = "linux")]

mod harness;

mod archives;
mod bad_links;
mod chosen_paths;
mod clock_steps;
mod desyncs;
mod dialling;
mod endings;
mod homes;
mod lab_keys;
mod large_setups;
mod layers;
mod league_accounts;
mod league_cheats;
mod league_databases;
mod league_faults;
mod league_limits;
mod league_nodes;
mod league_pages;
mod league_season;
mod league_starts;
mod league_stops;
mod league_tracks;
mod league_watching;
mod narrow_links;
mod odd_machines;
mod offline_commands;
mod online_race;
mod overwriting;
mod proxies;
mod quick_match;
mod quitting;
mod referee;
mod refusals;
mod replays;
mod returning_guests;
mod second_game;
mod server_restarts;
mod spectators;
mod stock_client;
mod stored_files;
mod strangers;
mod synctest;
mod track_files;
mod turn;
mod unwritable_output;
mod window_demo;
mod window_desktops;
mod window_editor;
mod window_invitation;
mod window_layouts;
mod window_league;
mod window_local_network;
mod window_online_menus;
mod window_outage;
mod window_race;
mod window_replay;
mod window_settings;
mod window_sound;
mod window_text_fields;
mod window_time_trial;
