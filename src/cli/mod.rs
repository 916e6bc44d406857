//! The command line. Client commands reach a running board only through [`client::Client`].

mod call;
mod client;
mod output;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use tokio::runtime::Builder;

use crate::{app, engine, serve};

/// A kanban board for AI agents and the people who direct them.
///
/// With no command, runs as a worker of an iii engine. `kanban serve` needs no engine.
#[derive(Parser)]
#[command(name = "kanban", version)]
struct Cli {
    /// The engine's address [default: III_URL, else ws://127.0.0.1:49134]. For a client command,
    /// the http:// or ws:// address to use instead of looking for the board's owner
    #[arg(long, global = true, value_name = "URL")]
    url: Option<String>,
    /// A YAML file of settings, used only if none are stored yet
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Run the board without an engine, for a browser and the commands below
    Serve {
        /// The port on 127.0.0.1; 0 for any free one [default: 4747, if it is free]
        #[arg(long)]
        port: Option<u16>,
        /// A YAML file of settings to start kanban.yaml from, if there is none yet
        #[arg(long, value_name = "FILE")]
        config: Option<PathBuf>,
    },
    /// Call a function of the running board and print its answer as JSON
    Call(call::Options),
}

pub fn run() -> ExitCode {
    let Cli { url, config, command } = Cli::parse();
    let outcome = match command {
        None => {
            app::start_logging(io::stdout);
            let url = url.unwrap_or_else(engine::url_from_environment);
            as_owner(engine::run(&url, config))
        }
        Some(Command::Serve { port, config: seed }) => {
            app::start_logging(io::stderr);
            as_owner(serve::run(port, seed.or(config)))
        }
        Some(Command::Call(options)) => as_client(call::run(options, url)),
    };
    output::conclude(outcome)
}

fn as_owner(command: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    let runtime = Builder::new_multi_thread().enable_all().build()?;
    let outcome = runtime.block_on(command);
    // The store is closed by now; a read that is still running need not be waited for.
    runtime.shutdown_background();
    outcome
}

fn as_client(command: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    Builder::new_current_thread().enable_all().build()?.block_on(command)
}
