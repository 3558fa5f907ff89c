//! Tests of the built `arbiter` command, with real processes, sockets and files.

#![cfg(feature = "server")]

mod cluster;
mod daemon;
mod debugging;
mod faults;
mod frozen;
mod main_job;
mod new;
mod organising;
mod sandbox;
mod support;
