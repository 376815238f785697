//! Turns a parsed pattern into the steps of a direct match.

use regex_automata::util::look::Look;
use regex_syntax::hir::{self, Class, Hir, HirKind, Repetition};

/// A larger pattern is left to the automaton.
const MAX_STEPS: usize = 160;

pub type ByteSet = [bool; 256];

/// Each step leads to the next unless it says otherwise, and the pattern has matched after the last.
pub struct Steps {
    pub all: Vec<Node>,
    /// The saves of the next node, while the steps are being made.
    saves: u64,
    /// The bytes that a match can start with.
    pub first: ByteSet,
    pub is_anchored: bool,
    /// Whether the first step is a run of any length.
    pub opens_with_run: bool,
}

pub struct Node {
    /// A bit for each slot that takes the position before the step.
    pub saves: u64,
    pub step: Step,
}

pub enum Step {
    Text(Box<[u8]>),
    Run(Box<Run>),
    /// The next step, which can only start with a byte of `first`, or else `other`.
    Either {
        other: usize,
        first: Box<ByteSet>,
    },
    Jump(usize),
    /// Only carries saves.
    Pass,
    Look(Look),
}

/// From `least` to `most` of some bytes.
pub struct Run {
    pub bytes: ByteSet,
    pub least: usize,
    pub most: usize,
    pub is_greedy: bool,
    /// The bytes that the rest of the pattern can start with.
    pub follow: ByteSet,
    /// Whether another length could succeed where the first has failed.
    pub has_choice: bool,
    /// The only byte that ends it, as for `.*`.
    only_stop: Option<u8>,
}

impl Run {
    #[inline(always)]
    pub fn length(&self, text: &[u8]) -> usize {
        let end = match self.only_stop {
            Some(stop) => memchr::memchr(stop, text),
            None => text.iter().position(|&byte| !self.bytes[usize::from(byte)]),
        };
        end.unwrap_or(text.len())
    }
}

impl Steps {
    pub fn of(pattern: &Hir) -> Option<Self> {
        pattern.properties().minimum_len().filter(|&len| len > 0)?;
        let is_anchored = pattern.properties().look_set_prefix().contains(hir::Look::Start);
        let mut steps =
            Self { all: Vec::new(), saves: 0, first: [false; 256], is_anchored, opens_with_run: false };
        steps.add(pattern)?;
        steps.label();
        steps.first = steps.first_bytes(0);
        steps.opens_with_run = matches!(&steps.all[0].step, Step::Run(run) if run.most == usize::MAX);
        for at in 0..steps.all.len() {
            let next = steps.first_bytes(at + 1);
            let ends_pattern = steps.all[at + 1..].iter().all(|node| matches!(node.step, Step::Pass));
            match &mut steps.all[at].step {
                Step::Either { first, .. } => **first = next,
                Step::Run(run) => {
                    let overlaps = run.bytes.iter().zip(next).any(|(&mine, theirs)| mine && theirs);
                    (run.follow, run.has_choice) = (next, !ends_pattern && (overlaps || !run.is_greedy));
                }
                _ => {}
            }
        }
        Some(steps)
    }

    /// How many starts from this one on can be seen at a glance to fail.
    #[inline(always)]
    pub fn hopeless_starts(&self, text: &[u8], start: usize) -> usize {
        if !self.first[usize::from(text[start])] {
            return 1;
        }
        match &self.all[0].step {
            Step::Run(run) if self.opens_with_run && !run.has_choice && run.is_greedy => {
                let len = run.length(&text[start..]);
                if can_start(&run.follow, text, start + len) { 0 } else { len.max(1) }
            }
            _ => 0,
        }
    }

    /// The parser limits how deep this goes.
    fn add(&mut self, part: &Hir) -> Option<()> {
        (self.all.len() < MAX_STEPS).then_some(())?;
        match part.kind() {
            HirKind::Empty => {}
            HirKind::Literal(text) => self.push(Step::Text(text.0.clone())),
            HirKind::Class(_) => self.add_run(byte_set(part)?, 1, 1, true),
            HirKind::Look(look) => self.push(Step::Look(assertion(*look)?)),
            HirKind::Concat(parts) => parts.iter().try_for_each(|part| self.add(part))?,
            HirKind::Capture(group) => {
                self.saves |= 1u64.checked_shl(2 * group.index)?;
                self.add(&group.sub)?;
                self.saves |= 2 << (2 * group.index);
            }
            HirKind::Alternation(choices) => {
                let (last, earlier) = choices.split_last()?;
                let mut ends = Vec::new();
                for choice in earlier {
                    let either = self.add_either();
                    self.add(choice)?;
                    ends.push(self.all.len());
                    self.push(Step::Jump(0));
                    self.lead_here(either);
                }
                self.add(last)?;
                ends.into_iter().for_each(|end| self.lead_here(end));
            }
            HirKind::Repetition(repeat) => match byte_set(&repeat.sub) {
                Some(bytes) => {
                    let most = repeat.max.map_or(usize::MAX, |most| most as usize);
                    self.add_run(bytes, repeat.min as usize, most, repeat.greedy);
                }
                None => self.add_repeated_group(repeat)?,
            },
        }
        Some(())
    }

    /// A turn that could match nothing might be taken for ever.
    fn add_repeated_group(&mut self, repeat: &Repetition) -> Option<()> {
        repeat.sub.properties().minimum_len().filter(|&len| len > 0 && repeat.greedy)?;
        (0..repeat.min).try_for_each(|_| self.add(&repeat.sub))?;
        let mut ways_out = Vec::new();
        self.label();
        for _ in 0..repeat.max.map_or(1, |most| most - repeat.min) {
            ways_out.push(self.add_either());
            self.add(&repeat.sub)?;
        }
        if repeat.max.is_none() {
            self.push(Step::Jump(ways_out[0]));
        }
        ways_out.into_iter().for_each(|either| self.lead_here(either));
        Some(())
    }

    fn push(&mut self, step: Step) {
        self.all.push(Node { saves: std::mem::take(&mut self.saves), step });
    }

    /// The place of the next step, for a jump, which must not make the saves of what comes before.
    fn label(&mut self) -> usize {
        if self.saves != 0 {
            self.push(Step::Pass);
        }
        self.all.len()
    }

    fn add_run(&mut self, bytes: ByteSet, least: usize, most: usize, is_greedy: bool) {
        let mut stops = (0..=u8::MAX).filter(|&byte| !bytes[usize::from(byte)]);
        let only_stop = stops.next().filter(|_| stops.next().is_none() && most > 1);
        let run = Run { bytes, least, most, is_greedy, follow: [true; 256], has_choice: true, only_stop };
        self.push(Step::Run(Box::new(run)));
    }

    fn add_either(&mut self) -> usize {
        self.push(Step::Either { other: 0, first: Box::new([true; 256]) });
        self.all.len() - 1
    }

    /// Points a jump, or the second way of a choice, at the step that will be added next.
    fn lead_here(&mut self, step: usize) {
        let here = self.label();
        if let Step::Either { other: target, .. } | Step::Jump(target) = &mut self.all[step].step {
            *target = here;
        }
    }

    /// The bytes that what the steps from `start` on match can begin with: any, if they can match nothing.
    fn first_bytes(&self, start: usize) -> ByteSet {
        let (mut first, mut pending, mut is_seen) = ([false; 256], vec![start], vec![false; self.all.len()]);
        while let Some(at) = pending.pop() {
            match self.all.get(at).map(|node| &node.step) {
                None => return [true; 256],
                Some(_) if std::mem::replace(&mut is_seen[at], true) => {}
                Some(Step::Text(text)) => first[usize::from(text[0])] = true,
                Some(Step::Run(run)) => {
                    first.iter_mut().zip(run.bytes).for_each(|(any, this)| *any |= this);
                    pending.extend((run.least == 0).then_some(at + 1));
                }
                Some(&Step::Either { other, .. }) => pending.extend([at + 1, other]),
                Some(&Step::Jump(target)) => pending.push(target),
                Some(Step::Look(Look::End)) => {}
                Some(Step::Pass | Step::Look(_)) => pending.push(at + 1),
            }
        }
        first
    }
}

/// At the end of the text there is no byte to go by.
#[inline(always)]
pub fn can_start(first: &ByteSet, text: &[u8], at: usize) -> bool {
    text.get(at).is_none_or(|&byte| first[usize::from(byte)])
}

/// The bytes that a part matches, if it is one byte long.
fn byte_set(part: &Hir) -> Option<ByteSet> {
    let class = match part.kind() {
        HirKind::Literal(text) if let [only] = *text.0 => {
            return Some(std::array::from_fn(|byte| byte == only.into()));
        }
        HirKind::Class(Class::Bytes(class)) => class.clone(),
        HirKind::Class(Class::Unicode(class)) => class.to_byte_class()?,
        _ => return None,
    };
    let mut bytes = [false; 256];
    class.iter().for_each(|range| bytes[range.start().into()..=range.end().into()].fill(true));
    Some(bytes)
}

fn assertion(look: hir::Look) -> Option<Look> {
    Some(match look {
        hir::Look::Start => Look::Start,
        hir::Look::End => Look::End,
        hir::Look::StartLF => Look::StartLF,
        hir::Look::EndLF => Look::EndLF,
        hir::Look::WordAscii => Look::WordAscii,
        hir::Look::WordAsciiNegate => Look::WordAsciiNegate,
        _ => return None,
    })
}
