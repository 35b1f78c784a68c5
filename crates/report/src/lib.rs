//! One HTML file with no script and nothing to fetch. Knows nothing of files: it asks what the page asks.

mod charts;
mod heap;
mod parts;
mod vm;

use hg_protocol::{Answer, DumpSummary, Problem, Question, Session, printable};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use parts::prose;

type Ask<'a> = &'a dyn Fn(Question) -> Result<Answer, Problem>;

const FORMAT: &str = "Heapglass report 1";

pub fn write(session: &Session, dump: Option<&DumpSummary>, has_values: bool, ask: Ask) -> String {
    let name = printable(
        dump.map(|dump| &*dump.name).or(session.files.first().map(|file| &*file.name)).unwrap_or_default(),
    );
    let problems = session
        .files
        .iter()
        .flat_map(|file| &file.problems)
        .chain(dump.iter().flat_map(|dump| &dump.problems));
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="generator" content=(FORMAT);
                // Or else the browser asks the server for one.
                link rel="icon" href="data:,";
                title { "Memory report: " (name) }
                style { (PreEscaped(include_str!("report.css"))) }
            }
            body { main {
                h1 { "Memory report: " (name) }
                p.quiet {
                    "Made by Heapglass from "
                    (session.files.iter().map(|file| format!("{} ({})", printable(&file.name), file.holds)).collect::<Vec<_>>().join(", ")) ". "
                    @if has_values { strong { "It includes values from the heap, which may be secret." } }
                    @else { "It holds no value of a string or array, and no map key." }
                }
                @for problem in problems { p.warning { (prose(&problem.message)) } }
                (findings(ask))
                @if let Some(dump) = dump { (heap::sections(dump, has_values, ask)) }
                (vm::sections(session, ask))
            } }
        }
    };
    page.into_string()
}

fn findings(ask: Ask) -> Markup {
    html! {
        h2 { "What to fix" }
        @match ask(Question::Findings) {
            Ok(Answer::Findings(diagnosis)) => {
                ol.findings { @for ranked in &diagnosis.findings {
                    li { (prose(&ranked.finding.summary)) @if let Some(flags) = &ranked.finding.flags { pre { (printable(flags)) } } }
                } }
                p.quiet { (diagnosis.verdict()) }
            }
            other => (parts::lack(other)),
        }
    }
}
