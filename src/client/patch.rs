//! A ticket's change as one text, from as many pages as it takes.

use super::Client;
use crate::api::diff::{Diff, GetDiff};
use crate::error::Result;

impl Client {
    /// With the files of all pages. Their patches are whole until `most_bytes` have come, except
    /// those of folded files.
    pub async fn whole_diff(&mut self, request: &GetDiff, most_bytes: usize) -> Result<Diff> {
        let mut diff = self.call(request).await?;
        let request = GetDiff { head: Some(diff.head.clone()), ..request.clone() };
        let (mut place, mut used) = (0, 0);
        loop {
            for file in &mut diff.files[place..] {
                if used >= most_bytes {
                    (file.patch, file.more_from) = (String::new(), Some(0));
                }
                let is_wanted = !request.stat && (!file.folded || request.path.is_some());
                while is_wanted && file.more_from.is_some() && used + file.patch.len() < most_bytes
                {
                    let (path, from) = (Some(file.path.clone()), file.more_from.take());
                    for rest in self.call(&GetDiff { path, from, ..request.clone() }).await?.files {
                        file.patch.push_str(&rest.patch);
                        file.more_from = rest.more_from;
                    }
                }
                used += file.patch.len();
            }
            let Some(offset) = diff.next_offset else { return Ok(diff) };
            let stat = request.stat || used >= most_bytes;
            let page =
                self.call(&GetDiff { offset: Some(offset), stat, ..request.clone() }).await?;
            (place, diff.next_offset) = (diff.files.len(), page.next_offset);
            diff.files.extend(page.files);
        }
    }
}

impl Diff {
    /// As git would print it. A line that starts with `#` stands for each part that is left out.
    pub fn patch_text(&self) -> String {
        let mut text = String::new();
        for file in &self.files {
            text.push_str(&file.patch);
            if file.more_from.is_some() {
                let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
                let why = match file.folded {
                    _ if !file.patch.is_empty() => "goes on",
                    true => "is generated, and left out",
                    false => "is left out",
                };
                let (path, added, removed) = (&file.path, file.added, file.removed);
                text +=
                    &format!("{gap}# {path:?} (+{added} -{removed}) {why}: ask for its path.\n");
            }
        }
        text
    }
}
