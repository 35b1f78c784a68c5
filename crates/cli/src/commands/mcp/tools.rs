//! Describes the commands that read as tools, from their own flags, and turns a call into a command line.

use std::any::TypeId;
use std::num::NonZero;

use clap::{Arg, ArgAction, Command, CommandFactory};
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde_json::{Value, json};

use crate::arguments::Arguments;

const COMMANDS: [&str; 13] = [
    "leaks",
    "histogram",
    "instances",
    "object",
    "threads",
    "waste",
    "query",
    "diff",
    "timeline",
    "allocations",
    "metaspace",
    "code",
    "compiler",
];
/// These write files, end the process, or are set for all calls.
const LEFT_OUT: [&str; 8] =
    ["save", "force", "fail-above", "fail-on", "threads", "memory", "layout", "index"];
/// These would tell whether a guessed value is there.
const SEARCHES: [&str; 2] = ["search", "pattern"];

/// Unless a call asks for more. A thread takes a whole stack, and `waste` has five tables.
fn usual_limit(command: &Command) -> Option<u32> {
    let limit = if ["threads", "waste"].contains(&command.get_name()) { 5 } else { 20 };
    command.get_arguments().any(|flag| flag.get_long() == Some("limit")).then_some(limit)
}

/// Each with its name as a parameter.
fn flags(command: &Command, shows_values: bool) -> impl Iterator<Item = (String, &Arg)> {
    let is_offered = move |long| !LEFT_OUT.contains(&long) && (shows_values || !SEARCHES.contains(&long));
    let flags = command.get_arguments().filter_map(|flag| Some((flag.get_long()?, flag)));
    flags.filter(move |&(long, _)| is_offered(long)).map(|(long, flag)| (long.replace('-', "_"), flag))
}

fn schema(flag: &Arg) -> Value {
    let parsed = flag.get_value_parser().type_id();
    let integers =
        [TypeId::of::<u32>(), TypeId::of::<u64>(), TypeId::of::<usize>(), TypeId::of::<NonZero<usize>>()];
    let mut choices =
        Vec::from_iter(flag.get_possible_values().iter().map(|choice| choice.get_name().to_string()));
    let spelled_out = flag.get_value_names().into_iter().flatten().filter(|name| name.contains('|'));
    choices.extend(spelled_out.flat_map(|name| name.split('|')).map(String::from));
    let one = match flag.get_action() {
        ArgAction::SetTrue => json!({ "type": "boolean" }),
        _ if integers.iter().any(|integer| parsed == *integer) => json!({ "type": "integer" }),
        _ if parsed == TypeId::of::<f64>() => json!({ "type": "number" }),
        _ if choices.is_empty() => json!({ "type": "string" }),
        _ => json!({ "type": "string", "enum": choices }),
    };
    let mut schema = if matches!(flag.get_action(), ArgAction::Append) {
        json!({ "type": "array", "items": one })
    } else {
        one
    };
    schema["description"] = flag.get_help().map(ToString::to_string).unwrap_or_default().into();
    schema
}

pub(super) fn all(shows_values: bool) -> Vec<Tool> {
    let program = Arguments::command();
    let tool = |command: &Command| {
        let files = command.get_positionals().filter_map(|file| Some(file.get_help()?.to_string()));
        let files = format!("Paths. {}", Vec::from_iter(files).join(". "));
        let mut properties =
            json!({ "files": { "type": "array", "items": { "type": "string" }, "description": files } });
        flags(command, shows_values).for_each(|(name, flag)| properties[name] = schema(flag));
        if let Some(limit) = usual_limit(command) {
            properties["limit"]["description"] = format!("How many to list [default: {limit}]").into();
        }
        properties["page"] =
            json!({ "type": "integer", "description": "Which page of a long answer [default: 1]" });
        let required =
            flags(command, shows_values).filter(|(_, flag)| flag.is_required_set()).map(|(name, _)| name);
        let required = Vec::from_iter(required.chain(["files".into()]));
        let schema = json!({ "type": "object", "properties": properties, "required": required });
        let about = command.get_about().map(ToString::to_string).unwrap_or_default();
        Tool::new(command.get_name().to_string(), about, rmcp::model::object(schema))
            .annotate(ToolAnnotations::new().read_only(true).open_world(false))
    };
    COMMANDS.iter().filter_map(|name| program.find_subcommand(name)).map(tool).collect()
}

pub(super) struct Call {
    /// As a command line has them.
    pub(super) words: Vec<String>,
    pub(super) page: usize,
}

/// A value, or those of a list.
fn texts(value: Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::String(text) => vec![text],
        Value::Array(values) => values.into_iter().flat_map(texts).collect(),
        other => vec![other.to_string()],
    }
}

impl Call {
    /// `None` if there is no such tool.
    pub(super) fn new(tool: &str, arguments: JsonObject, shows_values: bool) -> Option<Result<Call, String>> {
        let program = Arguments::command();
        let command = program.find_subcommand(tool).filter(|_| COMMANDS.contains(&tool))?;
        Some(Call::of(command, arguments, shows_values))
    }

    fn of(command: &Command, mut arguments: JsonObject, shows_values: bool) -> Result<Call, String> {
        let files = texts(arguments.shift_remove("files").unwrap_or_default());
        if files.is_empty() || files.iter().any(|file| file == "-") {
            return Err("`files` must list the paths of one or more files.".into());
        }
        let page = texts(arguments.shift_remove("page").unwrap_or_default()).pop();
        let page =
            page.map_or(Ok(NonZero::<usize>::MIN), |page| page.parse()).or(Err("`page` counts from 1."))?;
        let mut words = vec!["heapglass".to_string(), command.get_name().into()];
        let limit = usual_limit(command).filter(|_| arguments.get("limit").is_none_or(Value::is_null));
        words.extend(limit.map(|limit| format!("--limit={limit}")));
        for (name, value) in arguments {
            let Some((_, flag)) =
                flags(command, shows_values).find(|(own, _)| *own == name.replace('-', "_"))
            else {
                return Err(match SEARCHES.contains(&&*name) && !shows_values {
                    true => {
                        "Values are hidden, and so cannot be searched. The user can start this with --values."
                            .into()
                    }
                    false => format!("`{}` takes no `{name}`.", command.get_name()),
                });
            };
            let long = flag.get_long().unwrap_or_default();
            match (flag.get_action(), value) {
                (ArgAction::SetTrue, Value::Bool(is_set)) => {
                    words.extend(is_set.then(|| format!("--{long}")))
                }
                (_, value) => words.extend(texts(value).iter().map(|text| format!("--{long}={text}"))),
            }
        }
        words.extend(["--".into()].into_iter().chain(files));
        Ok(Call { words, page: page.get() })
    }
}

/// Without the usage of the command line, which an assistant cannot follow.
pub(super) fn complaint(error: &clap::Error) -> String {
    let text = error.to_string();
    text.split("\n\n").next().unwrap_or(&text).into()
}
