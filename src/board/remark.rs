//! What a reviewer says of some lines of a change. The rejection's comment keeps it.

use std::fmt;

use schemars::JsonSchema;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::text;

/// A rejection takes up to 100, and quotes up to 30 lines for each. A file that is not in the
/// change, or a line that it lacks, refuses the whole call.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LineRemark {
    /// A file of the change, as kanban::ticket::diff names it.
    pub path: String,
    /// From 1.
    #[serde(deserialize_with = "line")]
    pub line: usize,
    /// The last line of a range.
    #[serde(default, deserialize_with = "optional_line", skip_serializing_if = "Option::is_none")]
    pub end_line: Option<usize>,
    /// Where the lines are counted. Default new: the file at head. For a removed line, old; for
    /// one that since_review shows as removed, reviewed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub side: Option<Side>,
    /// Markdown.
    pub body: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    #[default]
    New,
    Old,
    Reviewed,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct QuotedRemark {
    #[serde(flatten)]
    pub remark: LineRemark,
    /// The commit that was reviewed.
    pub head: String,
    /// Those lines, cut if they are many or long.
    pub code: String,
}

/// A call's arguments hold the numbers of a list's objects as text.
fn optional_line<'de, D: Deserializer<'de>>(value: D) -> Result<Option<usize>, D::Error> {
    let read = |sent: Value| {
        let number = text::of_scalar(&sent).and_then(|digits| digits.trim().parse::<u32>().ok());
        number.map(|number| number as usize).ok_or_else(|| {
            D::Error::custom(format!("{} is no line number", text::excerpt(&sent.to_string())))
        })
    };
    Option::deserialize(value)?.map(read).transpose()
}

fn line<'de, D: Deserializer<'de>>(value: D) -> Result<usize, D::Error> {
    optional_line(value)?.ok_or_else(|| D::Error::missing_field("line"))
}

impl LineRemark {
    pub fn span(&self) -> (usize, usize) {
        (self.line, self.end_line.unwrap_or(self.line))
    }

    pub fn side(&self) -> Side {
        self.side.unwrap_or_default()
    }

    /// Such as `parse.py:7-9`.
    pub fn place(&self) -> String {
        match self.span() {
            (first, last) if first == last => format!("{}:{first}", self.path),
            (first, last) => format!("{}:{first}-{last}", self.path),
        }
    }
}

/// As Markdown, in which neither a name nor the code can end its quotes.
impl fmt::Display for QuotedRemark {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { remark, code, .. } = self;
        let ticks = |text: &str, least: usize| {
            let longest = text.split(|letter| letter != '`').map(str::len).max();
            "`".repeat(least.max(longest.unwrap_or_default() + 1))
        };
        let place = remark.place().replace(['\n', '\r'], " ");
        let (quote, fence) = (ticks(&place, 1), ticks(code, 3));
        let gap = if place.starts_with('`') { " " } else { "" };
        let note = if remark.side() == Side::New { "" } else { ", before the change" };
        writeln!(formatter, "At {quote}{gap}{place}{gap}{quote}{note}:")?;
        write!(formatter, "{fence}\n{code}\n{fence}\n{}", remark.body)
    }
}
