//! The Share menu: saving a report or a redacted dump, and hiding values on screen.

use std::rc::Rc;

use hg_protocol::{Phase, PhaseState, Problem, Session, ask};
use yew::prelude::*;

use crate::client::{Asked, browser, use_answer, use_controller};
use crate::route::{Navigator, Screen, sides};
use crate::widgets::Menu;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) navigator: Navigator,
    pub(super) session: Rc<Session>,
    pub(super) is_analysing: bool,
    pub(super) is_redacting: bool,
}

#[component]
pub(super) fn ShareMenu(&Props { ref navigator, ref session, is_analysing, is_redacting }: &Props) -> Html {
    let has_values = use_state_eq(|| false);
    let is_saving = use_state_eq(|| false);
    let dump = session.dumps.get(navigator.dump).or(session.dumps.last());
    let is_ready = dump.is_none_or(|dump| *dump.state(Phase::ClassSizes) != PhaseState::Missing);
    let compared = navigator
        .compared(session)
        .filter(|_| navigator.screen == Screen::Compare || session.dumps.len() > 1);
    let compared =
        compared.map(|places| (places.map(|place| sides(session)[place]), navigator.fixes.compare.clone()));
    let asked = Asked {
        dump: dump.map(|dump| dump.id),
        revision: session.revision,
        question: ask::Report { has_values: *has_values, compared },
    };
    let set_saving = is_saving.setter();
    // The dump's analysis may have given way to another's. If it stops after that, it was cancelled.
    let unstarted = dump.map(|dump| dump.id).filter(|_| *is_saving && !is_ready && !is_analysing);
    let has_started = use_mut_ref(|| false);
    let (controller, give_up, started) = (use_controller(), is_saving.setter(), has_started.clone());
    use_effect_with(unstarted, move |&unstarted| match unstarted {
        Some(dump) if !started.replace(true) => controller.analyse(dump),
        Some(_) => {
            controller.alert(Problem::new("No report was saved, since the analysis was cancelled."));
            give_up.set(false);
        }
        None => {}
    });
    let start = is_saving.setter();
    let save = move |_| {
        has_started.replace(false);
        start.set(true);
    };
    let redactor = use_controller();
    let toggle = has_values.clone();
    let switch = navigator.clone();
    let title = html! { if navigator.hides_values { { "Values hidden" } } else { { "Share" } } };
    html! {
        <Menu {title}>
            <div class="share-menu">
                <label>
                    <input
                        type="checkbox"
                        checked={navigator.hides_values}
                        onchange={move |_| switch.set_hiding(!switch.hides_values)}
                    />
                    { "Hide values on screen" }
                </label>
                <p class="quiet">
                    { "For sharing a screen. It hides strings, arrays, map keys and the names of threads." }
                </p>
                <label>
                    <input type="checkbox" checked={*has_values} onchange={move |_| toggle.set(!*toggle)} />
                    { "Include those values in the report" }
                </label>
                <button class="primary" onclick={save}>
                    { if *is_saving { "Writing…" } else { "Save report" } }
                </button>
                <p class="quiet">
                    {
                        if *is_saving && !is_ready {
                            "It is saved once the retained sizes are known."
                        } else {
                            "One HTML file with the findings, charts, top tables and any comparison."
                        }
                    }
                </p>
                if let Some(dump) = dump.map(|dump| dump.id) {
                    <button disabled={is_redacting} onclick={move |_| redactor.redact(dump)}>
                        { if is_redacting { "Redacting…" } else { "Save redacted dump" } }
                    </button>
                    <p class="quiet">
                        { "A copy to send away. Text and numbers are gone; class names and sizes stay." }
                    </p>
                }
                if *is_saving && is_ready {
                    <Saving {asked} on_end={move |()| set_saving.set(false)} />
                }
            </div>
        </Menu>
    }
}

#[derive(PartialEq, Properties)]
struct SavingProps {
    asked: Asked<ask::Report>,
    on_end: Callback<()>,
}

/// Asks until the passes that the report needs are done.
#[component]
fn Saving(SavingProps { asked, on_end }: &SavingProps) -> Html {
    let controller = use_controller();
    let is_done = use_mut_ref(|| false);
    let latest = use_answer(Some(asked.clone()).filter(|_| !*is_done.borrow()));
    let on_end = on_end.clone();
    use_effect(move || {
        if let Some(outcome) = latest.outcome()
            && !is_done.replace(true)
        {
            match outcome {
                Ok(html) => browser::save("heapglass-report.html", "text/html", html),
                Err(problem) => controller.alert(problem.clone()),
            }
            on_end.emit(());
        }
    });
    Html::default()
}
