//! Ties the worker, the route and the screens together.

mod effects;
mod header;
mod idle;
mod marks;
mod notices;
mod share;

use futures::future::select;
use gloo::timers::future::TimeoutFuture;
use hg_protocol::{DumpSummary, PhaseState, Problem, Request};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::client::browser::painted;
use crate::client::marks::mark_when_painted;
use crate::client::{Action, Client, Controller, State};
use crate::route::{Screen, processes, sides, use_navigator};
use crate::screens::{
    CompareScreen, HeapScreen, OverviewWithoutDump, PrintedHistogram, StartScreen, VmScreen,
};
use crate::widgets::{FileDrop, WorkBar, textures};
use effects::{use_arrival, use_layout_of_route, use_own_prefixes, use_same_process, use_start};
use header::Header;
use idle::Idle;
use marks::{use_opened_mark, use_retained_mark};
use notices::Notices;

#[component]
pub(crate) fn App() -> Html {
    let state = use_reducer(State::default);
    let dispatcher = state.dispatcher();
    let controller = use_memo((), |()| {
        let events = dispatcher.clone();
        Controller {
            client: Client::new(Callback::from(move |event| events.dispatch(Action::Engine(event)))),
            dispatcher,
            downloads: Default::default(),
        }
    });
    let navigator = use_navigator();
    let dump = state.session.dumps.get(navigator.dump).or(state.session.dumps.last()).cloned();

    use_start(&controller);
    let client = controller.client.clone();
    let hides_values = navigator.hides_values;
    use_effect_with((hides_values, state.session.hides_values), move |&(wanted, own)| {
        if wanted != own {
            client.send(&Request::HideValues(wanted));
        }
    });
    use_same_process(&state.session, &navigator);
    use_own_prefixes(&controller, &navigator, &state.session);
    use_arrival(&state.arrival, &navigator);
    use_layout_of_route(&controller, &state, dump.as_ref(), &navigator);
    // Comparing needs only the counts, so no analysis is waited for there.
    use_opened_mark(&controller, &state, dump.as_ref().filter(|_| navigator.screen != Screen::Compare));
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
            mark_when_painted("heapglass:histogram");
            spawn_local(async move {
                select(Box::pin(painted()), TimeoutFuture::new(200)).await;
                controller.analyse(dump);
            });
        });

    // A dump that came with this screen's files, or to a link that waits for others, has no first paint to
    // wait for.
    let stays = state.arrival.process_on(navigator.screen).is_some()
        || (Screen::OF_PROCESSES.contains(&navigator.screen) && state.arrival.is_awaited_by(&navigator));
    let unseen = dump.as_ref().map(|dump| dump.id).filter(|_| !navigator.screen.shows_heap() && stays);
    let analyse = controller.clone();
    use_effect_with(unseen.filter(|&dump| state.analysis_target != Some(dump)), move |dump| {
        dump.iter().for_each(|&dump| analyse.analyse(dump))
    });

    let all_processes = processes(&state.session, navigator.screen);
    let process = navigator.vm.place_in(all_processes);
    let histogram =
        navigator.histogram.or(dump.is_none().then_some(0)).filter(|_| navigator.screen == Screen::Classes);
    let histogram =
        histogram.zip(state.session.histograms.len().checked_sub(1)).map(|(place, last)| place.min(last));
    let shown = dump.clone().filter(|_| navigator.screen.shows_heap() && histogram.is_none());
    let mut warnings = shown.as_ref().map(|dump| dump.problems.clone()).unwrap_or_default();
    let failures = shown.iter().flat_map(|dump| &dump.phases);
    warnings.extend(
        failures
            .filter_map(
                |state| if let PhaseState::Failed(problem) = state { Some(problem.clone()) } else { None },
            )
            .take(1),
    );
    warnings.extend(process.iter().flat_map(|&process| all_processes[process].problems.clone()));
    let open_dumps = state.session.dumps.len();
    let awaited = (shown.is_some() && navigator.dump >= open_dumps)
        .then(|| (navigator.dump + 1, navigator.with(|route| route.dump = open_dumps - 1).href()));
    if navigator.is_newer {
        warnings.push(Problem::new(
            "This link was made by a later version of Heapglass, so part of its view may be missing.",
        ));
    }
    let is_working =
        |dump: &DumpSummary| state.analysing.is_running() || state.analysis_target != Some(dump.id);
    let follows_analysis = shown.is_some() || navigator.screen == Screen::Compare;
    let work = if follows_analysis && state.opening.pending == 0 { &state.analysing } else { &state.opening }
        .clone();
    // A new screen keeps no answer, and nothing typed, from before values were hidden.
    let screen_key = |dump: &DumpSummary| format!("{} {}", dump.id.0, state.session.hides_values);
    let footer = html! {
        <footer>
            <WorkBar work={work.clone()}>
                { idle::reassurance() }
            </WorkBar>
        </footer>
    };
    html! {
        <ContextProvider<Controller> context={(*controller).clone()}>
            <Header
                navigator={navigator.clone()}
                session={state.session.clone()}
                is_analysing={state.analysing.pending > 0}
                is_redacting={state.redacted.is_some()}
            />
            { textures() }
            <Notices alerts={state.alerts.clone()} {warnings} remarks={state.remarks.clone()} {awaited} />
            if let Some(dump) = shown {
                <HeapScreen
                    key={screen_key(&dump)}
                    navigator={navigator.clone()}
                    session={state.session.clone()}
                    is_working={is_working(&dump)}
                    dump={dump.clone()}
                    {on_counted}
                />
                <footer>
                    <WorkBar {work}>
                        <Idle is_working={is_working(&dump)} {dump} />
                    </WorkBar>
                </footer>
            } else if navigator.screen == Screen::Compare && sides(&state.session).len() > 1 {
                <CompareScreen
                    navigator={navigator.clone()}
                    session={state.session.clone()}
                    analysed={state.analysis_target}
                    is_working={state.analysing.is_running()}
                />
                { footer.clone() }
            } else if navigator.screen == Screen::Overview && Screen::Overview.has_input(&state.session) {
                <OverviewWithoutDump navigator={navigator.clone()} session={state.session.clone()} />
                { footer.clone() }
            } else if let Some(process) = histogram.or(process) {
                if histogram.is_some() {
                    <PrintedHistogram
                        navigator={navigator.clone()}
                        session={state.session.clone()}
                        {process}
                    />
                } else {
                    <VmScreen navigator={navigator.clone()} session={state.session.clone()} {process} />
                }
                { footer }
            } else {
                <StartScreen
                    screen={navigator.screen}
                    opening={state.opening.clone()}
                    session={state.session.clone()}
                />
            }
            <FileDrop />
        </ContextProvider<Controller>>
    }
}
