//! Hands a text file to every reader of text, since one file may hold the output of several commands.

use std::borrow::Cow;

use hg_protocol::{Grouped, Plural, Problem};
use hg_vm::{ClassHierarchy, Printout, PrintoutReader};

use crate::host::{Cancelled, Host};

const BYTES_PER_STEP: usize = 1 << 20;

pub(crate) struct Text {
    pub(crate) hierarchy: Option<ClassHierarchy>,
    pub(crate) printout: Printout,
    pub(crate) problems: Vec<Problem>,
}

/// Reports `steps` steps of progress in all.
pub(crate) async fn read(host: &impl Host, name: &str, text: &str, steps: u64) -> Result<Text, Cancelled> {
    let (mut reader, mut unreported, mut has_hierarchy) = (PrintoutReader::default(), 0, false);
    for line in text.split_inclusive('\n') {
        // Text that was copied from a web page may have no-break spaces.
        let line: Cow<str> =
            if line.contains('\u{a0}') { line.replace('\u{a0}', " ").into() } else { line.into() };
        // An old Mac's line ends, or a progress line that writes over itself.
        line.trim_end_matches(['\r', '\n']).split('\r').for_each(|line| reader.read(line));
        has_hierarchy = has_hierarchy || ClassHierarchy::recognises(&line);
        unreported += line.len();
        if unreported >= BYTES_PER_STEP {
            host.advance(steps * std::mem::take(&mut unreported) as u64 / text.len() as u64).await?;
        }
    }
    let (printout, hierarchy) = (reader.finish(), has_hierarchy.then(|| ClassHierarchy::parse(text)));

    let mut unreadable = printout.unreadable_lines.clone();
    unreadable.extend(hierarchy.iter().flat_map(|hierarchy| &hierarchy.unreadable_lines));
    unreadable.sort_unstable();
    let mut problems = Vec::from_iter(unreadable_lines(name, &unreadable));
    if printout.has_headless_rows {
        problems.push(Problem::new(format!(
            "{name} has rows of `Compiler.memory` without the header that names their columns."
        )));
    }
    if hierarchy.as_ref().is_some_and(|tree| tree.classes.iter().all(|class| class.interfaces.is_none())) {
        problems.push(Problem::new(format!(
            "{name} lists no interfaces. Run `jcmd PID VM.class_hierarchy -i`, with the -i."
        )));
    }
    Ok(Text { hierarchy, printout, problems })
}

fn unreadable_lines(name: &str, numbers: &[usize]) -> Option<Problem> {
    const LISTED: usize = 10;
    let listed: Vec<String> = numbers.iter().take(LISTED).map(ToString::to_string).collect();
    let which = match numbers.len() {
        0 => return None,
        1 => format!("line {}", listed[0]),
        2..=LISTED => format!("lines {}", listed.join(", ")),
        count => format!("lines {} and {} more", listed.join(", "), Grouped((count - LISTED) as u64)),
    };
    Some(Problem::new(format!(
        "{name} has {} that cannot be read: {which}.",
        Plural(numbers.len() as u64, "line")
    )))
}
