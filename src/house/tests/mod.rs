mod harness;
mod strength;
