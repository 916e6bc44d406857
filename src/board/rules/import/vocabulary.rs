//! What other tools call their statuses and priorities, in English, Spanish, French, Portuguese
//! and German.

use crate::settings::Role;
use crate::text;

/// `None` is the backlog.
const STATUSES: [(Option<Role>, &str); 6] = [
    (
        None,
        "backlog draft triage icebox idea someday later deferred onhold paused blocked pinned \
         bloqueado bloqueada enespera bloque enattente emespera blockiert",
    ),
    (
        Some(Role::Ready),
        "open opened reopened todo new ready pending planned notstarted unstarted next upnext \
         selectedfordevelopment porhacer tareasporhacer abierta abierto reabierta pendiente \
         afaire ouvert rouvert afazer tarefaspendentes itenspendentes pendente aberto aberta \
         reaberto offen zuerledigen aufgaben",
    ),
    (
        Some(Role::Active),
        "inprogress doing started active wip ongoing indevelopment hooked encurso enprogreso \
         endesarrollo encours emandamento emprogresso inarbeit inbearbeitung",
    ),
    (
        Some(Role::Review),
        "review inreview codereview needsreview readyforreview testing qa enrevision enrevue \
         revueencours emanalise emrevisao inprufung",
    ),
    (
        Some(Role::Done),
        "done closed complete completed resolved fixed finished shipped released listo finalizada \
         finalizado hecho cerrada cerrado resuelta resuelto termine terminee ferme fermee resolu \
         concluido concluida itensconcluidos feito fechado fechada resolvido fertig erledigt \
         geschlossen",
    ),
    (
        Some(Role::Canceled),
        "canceled cancelled wontdo wontfix notplanned duplicate rejected declined abandoned \
         obsolete invalid cannotreproduce cancelado cancelada duplicado duplicada nosehara annule \
         annulee doublon neserapasfait naoserafeito abgebrochen duplikat",
    ),
];

/// Lowest first.
const PRIORITIES: [&str; 4] = [
    "low lowest minor trivial none nopriority p3 p4 p5 baja bajo masbaja basse faible laplusbasse \
     baixa baixo maisbaixa niedrig",
    "medium normal p2 media medio moyenne moyen mittel",
    "high major p1 alta alto haute elevee hoch",
    "urgent highest critical blocker immediate p0 urgente critica masalta laplushaute critique \
     maisalta kritisch",
];

/// Only the letters and digits, without case and accents: `Résolu` and `RESOLU` are one word.
pub fn word(name: &str) -> String {
    let mut word = text::plain(&text::excerpt(name.trim()));
    word.retain(char::is_alphanumeric);
    word
}

pub fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

/// The role of the column that a status means. `Some(None)` is the backlog.
pub fn meaning(status: &str) -> Option<Option<Role>> {
    let word = word(status);
    STATUSES.iter().find(|(_, words)| is_among(words, &word)).map(|(role, _)| *role)
}

pub fn means_canceled(status: &str) -> bool {
    matches!(meaning(status), Some(Some(Role::Canceled)))
}

pub fn means_done(status: &str) -> bool {
    matches!(meaning(status), Some(Some(Role::Done)))
}

/// Without the `.0` or `,00` that a spreadsheet puts after a whole number.
pub fn without_decimals(priority: &str) -> &str {
    let is_whole = |(number, zeros): &(&str, &str)| {
        number.ends_with(|digit: char| digit.is_ascii_digit())
            && zeros.bytes().all(|digit| digit == b'0')
    };
    priority.split_once(['.', ',']).filter(is_whole).map_or(priority, |(number, _)| number)
}

/// From 0 to 3. In `P2-High` or `1 - Critical` the word counts, since scales start at 0 or at 1.
pub fn rank(priority: &str) -> Option<usize> {
    let place = |word: &str| PRIORITIES.iter().position(|words| is_among(words, word));
    let word = word(priority);
    place(&word).or_else(|| {
        let number = word.strip_prefix('p').unwrap_or(&word);
        let name = number.trim_start_matches(|digit: char| digit.is_ascii_digit());
        let code = &word[..word.len() - name.len()];
        place(name).or_else(|| place(code)).filter(|_| name.len() < number.len())
    })
}
