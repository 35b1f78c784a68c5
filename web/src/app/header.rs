//! The header: the tabs of the screens, and the menus.

use std::rc::Rc;

use hg_protocol::{FileId, FileSummary, Plural, Request, Session, printable};
use yew::prelude::*;

use super::share::ShareMenu;
use crate::client::browser::local_time;
use crate::client::{is_served, use_controller};
use crate::route::{Navigator, Screen, processes};
use crate::widgets::{Menu, chosen, select, show_picker};

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) navigator: Navigator,
    pub(super) session: Rc<Session>,
    pub(super) is_analysing: bool,
    pub(super) is_redacting: bool,
}

#[component]
pub(super) fn Header(Props { navigator, session, is_analysing, is_redacting }: &Props) -> Html {
    let controller = use_controller();
    let link = |screen: Screen, class: Option<&'static str>, content: Html| {
        let href = navigator.with(|route| route.show_screen(screen)).href();
        let current = (navigator.screen == screen).then_some("page");
        let title = (screen == Screen::Start).then_some("Heapglass: how to capture files");
        html! { <a {href} {class} {title} aria-current={current}>{ content }</a> }
    };
    let tab = |&screen: &Screen| {
        link(screen, (!screen.has_input(session)).then_some("idle"), screen.title().into())
    };
    let group = |screens: &[Screen]| html! { <span class="tabs">{ for screens.iter().map(tab) }</span> };
    let brand = html! {
        <>
            <svg viewBox="0 0 24 24" aria-hidden="true">
                <circle cx="10" cy="10" r="8.5" />
                <path d="M16 16l6 6M5.5 7h9M5.5 10h6M5.5 13h3" />
            </svg>
            <span>{ "Heapglass" }</span>
        </>
    };
    let all_processes = Screen::OF_PROCESSES.into_iter().flat_map(|screen| processes(session, screen));
    let of_processes: Vec<FileId> = all_processes.flat_map(|process| process.file_ids.clone()).collect();
    let can_be_joined: Vec<FileId> =
        session.files.iter().map(|file| file.id).filter(|id| of_processes.contains(id)).collect();
    let file = |file: &FileSummary| {
        let close = controller.sends(Request::Close(file.id));
        let about = format!("{} · {}", file.holds, session.about_file(file, local_time));
        let navigator = navigator.clone();
        let session = session.clone();
        let id = file.id;
        let process_choice = (can_be_joined.len() > 1 && can_be_joined.contains(&id)).then(|| {
            let labels = (0..can_be_joined.len() as u32)
                .map(|label| (format!("In group {}", label + 1), file.label == Some(label)));
            let options =
                std::iter::once(("Same process: by evidence".into(), file.label.is_none())).chain(labels);
            let client = controller.client.clone();
            let on_change =
                move |event| client.send(&Request::SetLabel(id, (chosen(&event) as u32).checked_sub(1)));
            select("Files in one group are taken as of one process", options, on_change.into())
        });
        let onclick = move |_| {
            // Dumps go by their place, so the view follows its dump, or lets go of it.
            let shown = session.dumps.get(navigator.dump).map(|dump| dump.id);
            let place =
                session.dumps.iter().filter(|dump| dump.file != id).position(|dump| Some(dump.id) == shown);
            navigator.replace(|route| match place {
                _ if session.files.len() == 1 => *route = route.bare(),
                Some(place) => route.dump = place,
                None => route.show_dump(0),
            });
            close.emit(());
        };
        html! {
            <li>
                <div><b>{ &*printable(&file.name) }</b><p class="quiet">{ about }</p></div>
                { process_choice }
                <button {onclick} aria-label={format!("Close {}", file.name)}>{ "Close" }</button>
            </li>
        }
    };
    html! {
        <header>
            <nav aria-label="Screens">
                { link(Screen::Start, Some("brand"), brand) }
                { for Screen::TABS.map(group) }
            </nav>
            if !session.files.is_empty() {
                <ShareMenu navigator={navigator.clone()} session={session.clone()}
                    {is_analysing} {is_redacting} />
                <Menu title={html! { { Plural(session.files.len() as u64, "file").to_string() } }}>
                    <ul class="files">{ for session.files.iter().map(file) }</ul>
                </Menu>
            }
            if !is_served() {
                <button aria-label="Open files" onclick={|_| show_picker()}>{ "Open…" }</button>
            }
        </header>
    }
}
