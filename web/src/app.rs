//! Ties the worker, the route and the screens together.

use futures::future::select;
use gloo::timers::future::TimeoutFuture;
use hg_protocol::{DumpSummary, IndexState, Problem, Request};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::browser::{mark, painted};
use crate::classes::ClassesScreen;
use crate::client::Client;
use crate::file_drop::FileDrop;
use crate::frame::{Header, Notices, WorkBar};
use crate::route::{Navigator, Screen, use_navigator};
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
    use_layout_of_route(&controller, dump.as_ref(), &navigator);
    use_opened_mark(&state, dump.as_ref());
    let title = dump.as_ref().map_or("Heapglass".into(), |dump| format!("{} – Heapglass", dump.name));
    use_effect_with(title, |title| gloo::utils::document().set_title(title));

    // The index waits for the first paint, which would otherwise have to share the processors with it.
    let on_counted = use_callback((controller.clone(), state.index_target), |dump, (controller, target)| {
        let (controller, needs_index) = (controller.clone(), *target != Some(dump));
        spawn_local(async {
            painted().await;
            mark("heapglass:histogram");
        });
        spawn_local(async move {
            select(Box::pin(painted()), TimeoutFuture::new(200)).await;
            if needs_index {
                controller.index(dump);
            }
        });
    });

    let shown = dump.clone().filter(|_| navigator.screen == Screen::Classes);
    let mut warnings = shown.as_ref().map(|dump| dump.problems.clone()).unwrap_or_default();
    if navigator.is_newer {
        warnings.push(Problem::new(
            "This link was made by a later version of Heapglass, so part of its view may be missing.",
        ));
    }
    html! {
        <ContextProvider<Controller> context={(*controller).clone()}>
            <Header navigator={navigator.clone()} session={state.session.clone()} />
            <Notices alerts={state.alerts.clone()} {warnings} />
            if let Some(dump) = shown {
                <ClassesScreen
                    key={dump.id.0}
                    navigator={navigator.clone()}
                    session={state.session.clone()}
                    is_indexing={state.indexing.pending > 0 || state.index_target != Some(dump.id)}
                    dump={dump.clone()}
                    {on_counted}
                />
                <footer>
                    <WorkBar work={if state.opening.pending > 0 { state.opening.clone() } else { state.indexing.clone() }}>
                        <span class="quiet">{ "Everything stays in this tab. Drop more files at any time." }</span>
                    </WorkBar>
                </footer>
            } else {
                <StartScreen lacks_dump={navigator.screen == Screen::Classes} opening={state.opening.clone()} session={state.session.clone()} />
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
    use_effect_with(state.newest, move |_| match place {
        Some(0) => navigator.go(|route| route.screen = Screen::Classes),
        Some(place) => {
            navigator.go(|route| (route.screen, route.dump, route.layout) = (Screen::Classes, place, None))
        }
        None => {}
    });
}

#[hook]
fn use_layout_of_route(controller: &Controller, dump: Option<&DumpSummary>, navigator: &Navigator) {
    let differing = dump.filter(|dump| dump.layout != navigator.layout.unwrap_or(dump.own_layout));
    let client = controller.client.clone();
    use_effect_with(differing.map(|dump| (dump.id, dump.layout, navigator.layout)), move |differing| {
        if let Some((dump, _, layout)) = *differing {
            client.send(&Request::SetLayout(dump, layout));
        }
    });
}

/// Marks, once for each drop, the moment when nothing is left to read.
#[hook]
fn use_opened_mark(state: &State, dump: Option<&DumpSummary>) {
    let is_read = |dump: &DumpSummary| {
        dump.index != IndexState::Missing
            || (state.index_target == Some(dump.id) && state.indexing.pending == 0)
    };
    let newest = state.session.dumps.iter().find(|dump| Some(dump.id) == state.newest);
    let marked = use_mut_ref(|| (0, None));
    // A new dump is on its way to the screen, and the one that is still there does not count.
    let is_arriving = newest.is_some_and(|newest| {
        marked.borrow().1 != Some(newest.id) && dump.is_some_and(|dump| dump.file != newest.file)
    });
    let is_idle = state.opening.pending == 0 && !is_arriving && dump.is_none_or(is_read);
    use_effect_with(is_idle.then_some((state.drops, state.newest)), move |&idle| {
        if let Some(idle) = idle
            && marked.replace(idle).0 != idle.0
        {
            spawn_local(async {
                painted().await;
                mark("heapglass:opened");
            });
        }
    });
}
