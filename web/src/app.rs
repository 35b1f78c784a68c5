//! Ties the worker, the route and the screens together.

use futures::future::select;
use gloo::timers::future::TimeoutFuture;
use hg_protocol::{DumpSummary, Problem, Request, StageState};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::browser::painted;
use crate::client::Client;
use crate::file_drop::FileDrop;
use crate::frame::{Header, Notices, WorkBar};
use crate::heap::{HeapScreen, Idle};
use crate::marks::{mark_histogram, use_opened_mark, use_retained_mark};
use crate::navigator::{Navigator, use_navigator};
use crate::route::Screen;
use crate::start::StartScreen;
use crate::state::{Action, Controller, State};

#[component]
pub(crate) fn App() -> Html {
    let state = use_reducer(State::default);
    let dispatcher = state.dispatcher();
    let controller = use_memo((), |()| {
        let events = dispatcher.clone();
        Controller {
            client: Client::start(Callback::from(move |event| events.dispatch(Action::Engine(event)))),
            dispatcher,
        }
    });
    let navigator = use_navigator();
    let dump = state.session.dumps.get(navigator.dump).or(state.session.dumps.last()).cloned();

    use_newest_dump(&state, &navigator);
    use_layout_of_route(&controller, &state, dump.as_ref(), &navigator);
    use_opened_mark(&state, dump.as_ref());
    use_retained_mark(&controller, &state, dump.as_ref());
    let title = dump.as_ref().map_or("Heapglass".into(), |dump| format!("{} – Heapglass", dump.name));
    use_effect_with(title, |title| gloo::utils::document().set_title(title));

    // The analysis waits for the first paint, which would otherwise have to share the processors with it.
    let on_counted =
        use_callback((controller.clone(), state.analysis_target), |dump, (controller, target)| {
            if *target == Some(dump) {
                return;
            }
            let controller = controller.clone();
            mark_histogram();
            spawn_local(async move {
                select(Box::pin(painted()), TimeoutFuture::new(200)).await;
                controller.analyse(dump);
            });
        });

    let shown = dump.clone().filter(|_| navigator.screen.shows_heap());
    let mut warnings = shown.as_ref().map(|dump| dump.problems.clone()).unwrap_or_default();
    let failures = shown.iter().flat_map(|dump| &dump.stages);
    warnings.extend(
        failures
            .filter_map(
                |state| if let StageState::Failed(problem) = state { Some(problem.clone()) } else { None },
            )
            .take(1),
    );
    if navigator.is_newer {
        warnings.push(Problem::new(
            "This link was made by a later version of Heapglass, so part of its view may be missing.",
        ));
    }
    let is_working =
        |dump: &DumpSummary| state.analysing.is_running() || state.analysis_target != Some(dump.id);
    html! {
        <ContextProvider<Controller> context={(*controller).clone()}>
            <Header navigator={navigator.clone()} session={state.session.clone()} />
            <Notices alerts={state.alerts.clone()} {warnings} />
            if let Some(dump) = shown {
                <HeapScreen
                    key={dump.id.0}
                    navigator={navigator.clone()}
                    session={state.session.clone()}
                    is_working={is_working(&dump)}
                    dump={dump.clone()}
                    {on_counted}
                />
                <footer>
                    <WorkBar work={if state.opening.pending > 0 { state.opening.clone() } else { state.analysing.clone() }}>
                        <Idle is_working={is_working(&dump)} {dump} />
                    </WorkBar>
                </footer>
            } else {
                <StartScreen screen={navigator.screen} opening={state.opening.clone()} session={state.session.clone()} />
            }
            <FileDrop />
        </ContextProvider<Controller>>
    }
}

/// Shows a dump as soon as it is open. A link that was waiting for one keeps its view.
#[hook]
fn use_newest_dump(state: &State, navigator: &Navigator) {
    let place = state.session.dumps.iter().position(|dump| Some(dump.id) == state.newest);
    let navigator = navigator.clone();
    use_effect_with(state.newest, move |_| {
        let Some(place) = place else { return };
        navigator.go(|route| {
            if !route.screen.shows_heap() {
                route.screen = Screen::Classes;
            }
            if place > 0 {
                route.show_dump(place);
            }
        });
    });
}

#[hook]
fn use_layout_of_route(
    controller: &Controller,
    state: &State,
    dump: Option<&DumpSummary>,
    navigator: &Navigator,
) {
    let differing = dump.filter(|dump| dump.layout != navigator.layout.unwrap_or(dump.own_layout));
    let (controller, target) = (controller.clone(), state.analysis_target);
    let differing = differing.map(|dump| (dump.id, dump.layout, navigator.layout));
    use_effect_with(differing, move |&differing| {
        if let Some((dump, _, layout)) = differing {
            controller.client.send(&Request::SetLayout(dump, layout));
            // Sizes are worked out again, unless the first analysis is yet to start.
            if target == Some(dump) {
                controller.analyse(dump);
            }
        }
    });
}
