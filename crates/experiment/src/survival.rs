//! What survives when the kernel is replaced, the place or the API changes, or a link is made.
//!
//! | Origin of a value | Another kernel | Another place or API, and a reload | A link for others |
//! |---|---|---|---|
//! | Typed | It stays | It stays | It is given by the link |
//! | A file | It goes to the new kernel's input | It stays | It is given by the link |
//! | A link or host code | It goes with the kernel that it was for | It stays | It is given by the link |
//! | A guess | It is guessed anew | It stays a guess | It is spelled out, and stays a guess |
//!
//! What goes with a kernel is not lost, since that kernel stays saved or in the browser's history.
//! A new picture or table changes every size but those that were typed.

use ndrange_text::joined;

use crate::kernel_heads::{has_most_statements_of, kernel_heads};
use crate::kernel_text::KernelText;
use crate::key::Key;
use crate::language::Language;
use crate::origin::{Origin, Setting};
use crate::values::Experiment;
use crate::view::View;

impl Experiment {
    /// With a text that replaces the whole source, or fills an empty editor.
    pub fn with_another_kernel(mut self, source: &str) -> Self {
        let view = self.view();
        let had_kernel = self.has_source() || self.was_emptied();
        self.release_guesses();
        // An emptied editor changes nothing yet, since the same kernel may be pasted next.
        if !source.trim().is_empty() && !self.is_edited_copy(source) {
            // A lesson step or an exercise is about its own launch, whatever kernel is tried in it.
            if view != View::Learn {
                self = self.without_setup_of_old_kernel(source);
            }
            self = self.without(&[Key::Kernel, Key::Language, Key::SharedBytes]);
            // Arguments that came with a launch alone have been waiting for this kernel.
            if had_kernel {
                self = self.without(&[Key::HostArgs]);
            }
        }
        self = self.without(&[Key::SourceZ, Key::Saved]);
        self.set(Key::Source, source);
        self.set_origin(Setting::Source, Origin::Typed);
        let language = self.language();
        if self.has_source() { self.in_api(language) } else { self }
    }

    /// Whether the visitor has taken the text out, so that the launch is still that text's.
    pub fn was_emptied(&self) -> bool {
        !self.has_source() && self.origin(Setting::Source) == Origin::Typed
    }

    pub fn has_typed_size(&self) -> bool {
        Setting::OF_LAUNCH.into_iter().any(|size| self.origin(size) == Origin::Typed)
    }

    /// Whether `source` is this one, edited elsewhere. Many kernels share a head, so most statements must be there too.
    /// With launches or files, which would be tedious to set up again, the heads are enough.
    pub fn is_edited_copy(&self, source: &str) -> bool {
        let old_source = KernelText::of(self).unpacked().unwrap_or_default();
        let old_heads = kernel_heads(&old_source);
        let heads = kernel_heads(source);
        if old_heads.is_empty() || !old_heads.iter().all(|head| heads.contains(head)) {
            return false;
        }
        self.is_sequence() || !self.is_blank(Key::Data) || has_most_statements_of(source, &old_source)
    }

    fn without_setup_of_old_kernel(mut self, source: &str) -> Self {
        if self.origin(Setting::Options) != Origin::Typed {
            self = self.without(&[Key::Options]);
            self.set_origin(Setting::Options, Origin::Link);
        }
        if !source.contains("include") {
            self = self.without(&[Key::Files]);
        }
        if self.launches_only_kernels_of(source) {
            return self;
        }
        let keeps_launch = self.launch_suits_any_kernel();
        let keeps_local = self.origin(Setting::Local) == Origin::Typed && !self.gives(Key::Launches);
        // The old kernel's files are for the new one's inputs, unless they are still waiting for any.
        if self.origin(Setting::Data) != Origin::Guess {
            self.drop_unused_files();
        }
        self = self.without(&Key::OF_SEQUENCE).without(&[Key::ShownAs, Key::ShownWidth]).with_typed_arguments_only();
        if !keeps_launch {
            let old = self.clone();
            self = self.without_launch();
            if keeps_local {
                self = self.with_keys_of(&old, &[Key::Local]);
                self.set_origin(Setting::Local, Origin::Typed);
            }
        } else if self.origin(Setting::Extent) == Origin::Link {
            self.set_launch_origin(Origin::Typed);
        }
        if !self.is_blank(Key::Data) {
            self.set_origin(Setting::Data, Origin::Guess);
        }
        self
    }

    pub fn may_follow_file(&self, setting: Setting) -> bool {
        self.origin(setting) != Origin::Typed
    }

    /// With a launch that is still to be guessed.
    pub fn without_launch(mut self) -> Self {
        self = self.without(&Key::OF_LAUNCH).without(&[Key::OpenclOffset, Key::Item]);
        self.set_launch_origin(Origin::Guess);
        self
    }

    fn launches_only_kernels_of(&self, source: &str) -> bool {
        let heads = kernel_heads(source);
        let is_in_source = |name: &String| heads.iter().any(|head| name.split('<').next() == Some(&head.name));
        let launches = self.entries();
        !launches.is_empty() && launches.iter().all(|launch| launch.get(&Key::Kernel).is_some_and(is_in_source))
    }

    /// It does if the visitor chose it, or if it has been waiting for a kernel.
    fn launch_suits_any_kernel(&self) -> bool {
        if self.gives(Key::Launches) {
            return false;
        }
        let origins = Setting::OF_LAUNCH.map(|setting| self.origin(setting));
        if self.has_source() || self.was_emptied() {
            return self.origin(Setting::Extent) == Origin::Typed;
        }
        if self.has_typed_size() {
            return true;
        }
        let is_default = Key::OF_LAUNCH.iter().all(|&key| self.get(key) == key.default_text());
        origins.contains(&Origin::HostCode)
            || (origins == [Origin::Link; 2] && self.view() == View::Code && !is_default)
    }

    fn with_typed_arguments_only(mut self) -> Self {
        let mut entries = self.typed_arguments();
        for (index, entry) in entries.iter_mut().enumerate() {
            if self.origin(Setting::Argument(index)) != Origin::Typed {
                *entry = None;
                self.set_origin(Setting::Argument(index), Origin::Link);
            }
        }
        self.set_arguments(&entries);
        self
    }

    /// With the kernel, the launch and the device that a text gave, in place of its own.
    pub fn with_pasted(mut self, pasted: &Self) -> Self {
        let was_in_code = self.view() == View::Code;
        self.release_guesses();
        if self.view() == View::Learn {
            self = Self::default().with_keys_of(&self, &Key::OF_PASTED_DEVICE);
        }
        if pasted.has_source() {
            self = self.with_another_kernel(pasted.get(Key::Source));
        } else if self.has_source() && pasted.gives(Key::Language) && pasted.api() != self.language() {
            // A launch in another API is not for the kernel on screen.
            return self.without_kernel().with_pasted(pasted);
        }
        let pasted_into_code = was_in_code || self.has_source();
        self.with_host_code(pasted).in_view(if pasted_into_code { View::Code } else { View::Explore })
    }

    /// With all that a text gave, for the kernel that came in the same text. What it leaves open is guessed.
    pub fn with_host_code(mut self, pasted: &Self) -> Self {
        if pasted.has_launch() {
            self = self.without(&Key::OF_LAUNCH).without(&[Key::OpenclOffset, Key::HostArgs]);
            if !self.has_source() {
                // This launch waits for the next kernel, whatever the editor held before.
                self.set_origin(Setting::Source, Origin::Link);
            }
            let knows_extent = pasted.gives(pasted.extent_key());
            for (setting, is_known) in [(Setting::Extent, knows_extent), (Setting::Local, pasted.gives(Key::Local))] {
                self.set_origin(setting, if is_known { Origin::HostCode } else { Origin::Guess });
            }
        }
        if pasted.gives(Key::Options) {
            self.set_origin(Setting::Options, Origin::HostCode);
        }
        if pasted.device_keys().is_some() {
            self = self.without(&Key::OF_DEVICE);
            self.set_origin(Setting::Units, Origin::HostCode);
        }
        // Typed arguments stay, and a source says by itself what language it is in.
        let mut given = pasted.clone().without(&[Key::Args]);
        if self.has_source() {
            given = given.without(&[Key::Language]);
        }
        self = self.overlaid(given);
        if pasted.has_launch() { self.with_guessed_launch(None) } else { self }
    }

    pub fn has_launch(&self) -> bool {
        Key::OF_LAUNCH.iter().any(|&key| self.gives(key))
    }

    /// The API that the key `language` names, whatever the source looks like.
    fn api(&self) -> Language {
        self.chosen_language().unwrap_or_default()
    }

    /// Its launch and its device, in the same API, as Explore shows them.
    pub fn without_kernel(&self) -> Self {
        let mut launch = self.without_lesson().without(&Key::OF_KERNEL);
        launch = launch.without(&[Key::View, Key::Exercise, Key::AnswerOf, Key::Saved, Key::Origins]);
        for setting in [Setting::Extent, Setting::Local, Setting::Units] {
            launch.set_origin(setting, self.origin(setting));
        }
        if self.language() != Language::OpenCl {
            launch.set(Key::Language, self.language().key());
        }
        launch
    }

    /// Another launch, such as an example, in the API and on the device that the visitor chose.
    pub fn with_launch_of(&self, other: Self) -> Self {
        other.with_keys_of(self, &Key::OF_PASTED_DEVICE).in_api(self.language())
    }

    /// The same problem under another API's rules. Its sizes stay as they were given, so the way back changes nothing.
    pub fn in_api(mut self, api: Language) -> Self {
        // The other APIs would refuse an offset, so it waits under another key.
        let (from, to) = match api {
            Language::OpenCl => (Key::OpenclOffset, Key::Offset),
            Language::Cuda | Language::Wgsl => (Key::Offset, Key::OpenclOffset),
        };
        if !self.is_blank(from) {
            self.set(to, self.get(from).to_owned());
        }
        self = self.without(&[from, Key::Language]);
        if self.language() != api {
            self.set(Key::Language, api.key());
        }
        self
    }

    /// For a link. Its recipient typed none of it, so only the guesses keep their origin.
    pub fn without_origins(mut self) -> Self {
        let mut guessed = Vec::from_iter(self.get(Key::Guessed).split_terminator('-').map(String::from));
        for setting in Setting::OF_LAUNCH {
            // A launch goes on following the host code in its source, as its arguments do.
            let follows_source = self.origin(setting) == Origin::HostCode && self.may_state_its_launch();
            if (self.origin(setting) == Origin::Guess || follows_source) && !guessed.contains(&setting.name()) {
                guessed.push(setting.name());
            }
        }
        if !guessed.is_empty() {
            self.set(Key::Guessed, joined(guessed, "-"));
        }
        self.without(&[Key::Origins, Key::AnswerOf])
    }
}
