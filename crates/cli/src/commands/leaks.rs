//! `heapglass leaks`

use std::io::{self, Write};

use hg_protocol::{
    Bytes, Diagnosis, Finding, Phase, Plural, Problem, Severity, Suspect, WhatIf, ask, printable,
};
use serde::Serialize;

use crate::arguments::{FailOn, Format, Leaks};
use crate::input::{Opened, answer, index_before_linking};
use crate::output::{self, Failure};

#[derive(Serialize)]
struct Report<'a> {
    dump: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    compared_with: Option<&'a str>,
    suspects: &'a [Suspect],
    findings: Vec<FindingReport<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    what_if: Option<&'a WhatIf>,
    problems: &'a [Problem],
}

#[derive(Serialize)]
struct FindingReport<'a> {
    #[serde(flatten)]
    finding: &'a Finding,
    bytes: Option<u64>,
    /// The first of `cuts`.
    cut: Option<&'a str>,
    cuts: &'a [String],
}

pub(crate) fn run(arguments: &Leaks) -> Result<(), Failure> {
    let input = &arguments.input;
    let goal = Some(Phase::Dominators);
    let (engine, problems) = input.open(goal)?;
    engine.set_own_prefixes(arguments.app.prefixes.clone());
    let session = engine.session();
    let has_others =
        [&session.code_caches, &session.compiler_statistics, &session.timelines, &session.loader_lists]
            .iter()
            .any(|all| !all.is_empty());
    let saved = session
        .dumps
        .first()
        .filter(|_| arguments.cut.is_empty() && input.layout.is_none() && input.dump.is_none());
    let saved = saved.filter(|_| session.files.len() == 1 && !has_others).and_then(|dump| {
        // A saved verdict takes the index to read the keys that it quotes, and any other takes it too.
        let dump = index_before_linking(&engine, dump.id);
        Some((engine.answer(dump.id, &ask::Findings {}).ok().filter(|saved| saved.covers_heap)?, dump))
    });
    let (diagnosis, what_if, dump, mut problems) = if let Some((diagnosis, dump)) = saved {
        (diagnosis, None, Some(dump.name.clone()), [problems, dump.problems.clone()].concat())
    } else if session.dumps.is_empty()
        && has_others
        && arguments.cut.is_empty()
        && arguments.fail_above.is_none()
    {
        (
            answer(&engine, None, ask::Findings {})
                .map_err(|problem| Failure::NoAnswer(vec![problem], input.format))?,
            None,
            None,
            problems,
        )
    } else {
        let opened = Opened::for_findings((engine, problems), input, goal)?;
        if !opened.dump.has(Phase::Dominators) {
            return Err(Failure::NoAnswer(opened.problems, input.format));
        }
        let what_if = (!arguments.cut.is_empty())
            .then(|| opened.ask(ask::WhatIf { cuts: arguments.cut.clone() }))
            .transpose()?;
        (opened.ask(ask::Findings {})?, what_if, Some(opened.dump.name), opened.problems)
    };
    let what_if = what_if.as_ref();
    problems.extend(diagnosis.notes.iter().map(Problem::new));
    problems.extend(what_if.iter().flat_map(|what_if| &what_if.notes).map(Problem::new));

    output::warn(&problems);
    let printed = match input.format {
        Format::Table => print(&diagnosis, what_if),
        Format::Json => {
            let findings = diagnosis.findings.iter().map(|ranked| FindingReport {
                finding: &ranked.finding,
                bytes: ranked.bytes,
                cut: ranked.cuts.first().map(String::as_str),
                cuts: &ranked.cuts,
            });
            output::json(&Report {
                dump: dump.as_deref(),
                compared_with: diagnosis.compared_with.as_deref(),
                suspects: &diagnosis.suspects,
                findings: findings.collect(),
                what_if,
                problems: &problems,
            })
        }
        Format::Csv => output::csv_rows(diagnosis.suspects.iter()),
    };
    // A reader that has left must not open the gate.
    arguments.fail_above.map_or(Ok(()), |most| gate(&diagnosis, most))?;
    arguments.fail_on.map_or(Ok(()), |least| gate_on_severity(&diagnosis, least))?;
    Ok(printed?)
}

fn gate(diagnosis: &Diagnosis, most: u64) -> Result<(), Failure> {
    let suspects = diagnosis.suspects.iter().map(|suspect| (suspect.retained_bytes, &suspect.summary));
    let findings =
        diagnosis.findings.iter().filter_map(|ranked| Some((ranked.bytes?, &ranked.finding.summary)));
    let largest = suspects.chain(findings).max_by_key(|found| found.0).filter(|found| found.0 > most);
    largest.map_or(Ok(()), |(_, summary)| {
        Err(Failure::Gate(format!("This is above {}: {summary}", Bytes(most))))
    })
}

fn gate_on_severity(diagnosis: &Diagnosis, least: FailOn) -> Result<(), Failure> {
    let least = match least {
        FailOn::Warning => Severity::Warning,
        FailOn::Error => Severity::Error,
    };
    let gravest =
        diagnosis.findings.first().map(|ranked| &ranked.finding).filter(|finding| finding.severity <= least);
    gravest.map_or(Ok(()), |finding| Err(Failure::Gate(finding.title.clone())))
}

/// As one word of a POSIX shell. Names of classes and threads come from the dump.
fn quoted(word: &str) -> String {
    let is_plain = word.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-:@".contains(letter));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

fn print(diagnosis: &Diagnosis, what_if: Option<&WhatIf>) -> io::Result<()> {
    let mut out = output::stdout();
    for (ranked, number) in diagnosis.findings.iter().zip(1..) {
        let Finding { severity, title, details, advice, flags, .. } = &ranked.finding;
        writeln!(out, "{number}. {}: {}", severity.label(), printable(title))?;
        let object =
            ranked.contents.map(|address| format!("To look inside, run `object` with: --at {address}"));
        let cuts = ranked.cuts.iter().map(|cut| format!(" --cut {}", quoted(cut))).collect::<String>();
        let cuts = (!cuts.is_empty()).then(|| format!("To see what the fix frees, add:{cuts}"));
        for line in
            [Some(details.clone()), Some(advice.clone()), flags.clone(), object, cuts].into_iter().flatten()
        {
            if !line.is_empty() {
                writeln!(out, "   {}", printable(&line))?;
            }
        }
        writeln!(out)?;
    }
    writeln!(out, "{}", diagnosis.verdict())?;
    if let Some(what_if) = what_if {
        writeln!(out, "\n{}", what_if.summary())?;
        if !what_if.classes.is_empty() {
            output::rows(&mut out, what_if.classes.iter())?;
        }
        if what_if.still_held_count > 0 {
            writeln!(out, "\nStill held, behind {}:", Plural(what_if.still_held_count, "cut reference"))?;
        }
        for held in &what_if.still_held {
            writeln!(
                out,
                "  {} {}, by {}",
                printable(&held.class),
                held.address,
                printable(&held.path.join(" → "))
            )?;
        }
    }
    out.flush()
}
