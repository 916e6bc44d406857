//! Asking the person at the terminal.

use std::io::{self, IsTerminal, Write};

use crate::board::reads::view::FullTicket;
use crate::cli::print::output;
use crate::client::Client;
use crate::text::printable;
use crate::tokens;

pub fn is_possible() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal() && !tokens::is_under_run()
}

/// `None` at the end of input.
pub fn line(prompt: &str) -> io::Result<Option<String>> {
    write!(io::stderr(), "{} ", printable::line(prompt))?;
    let mut typed = String::new();
    Ok((io::stdin().read_line(&mut typed)? > 0).then(|| typed.trim().into()))
}

/// Asks if a condition is unchecked or a question open. A proposal has not begun, so it may have both.
pub fn is_to_accept(FullTicket { ticket, standing, .. }: &FullTicket) -> io::Result<bool> {
    let unchecked = ticket.acceptance.iter().filter(|condition| !condition.done);
    let unchecked = unchecked.map(|it| format!("{} is not checked: {}", it.id, it.text));
    let open = ticket.open_decisions().map(|it| format!("A question is open: {}", it.question));
    let doubts: Vec<_> = unchecked.chain(open).collect();
    if doubts.is_empty() || standing.proposed {
        return Ok(true);
    }
    doubts.iter().for_each(output::remark);
    let answer = line(&format!("Accept {} anyway? [y/N]", ticket.key))?.unwrap_or_default();
    Ok(["y", "yes"].contains(&&*answer.to_lowercase()))
}

/// With no terminal, nobody is asked.
pub async fn confirm_accepting(tickets: &[String], client: &mut Client) -> anyhow::Result<()> {
    for name in tickets.iter().filter(|_| is_possible()) {
        // The verdict itself says what is wrong with a name.
        if let Ok(full) = client.ticket(name).await {
            anyhow::ensure!(is_to_accept(&full)?, "nothing was accepted");
        }
    }
    Ok(())
}
