//! Records which pieces of syntax each instruction stands for. Only the explorer asks for that.

use foldhash::HashMap;
use zengl_bytecode::{Instruction, Source};

use super::Assembler;
use crate::symbols::Meaning;
use crate::{Analysis, Event, NodeId, NodeKind};

/// Where an instruction comes from.
#[derive(Clone, Debug)]
pub struct Origin {
    /// The node that it was written for.
    pub node: NodeId,
    /// Those that are its operands, and so have no instruction of their own: the `x` of `x = 1`.
    pub named: Vec<NodeId>,
}

pub(crate) struct Recorder {
    pub origins: Vec<Origin>,
    /// By variable.
    first_mentions: HashMap<u32, NodeId>,
}

impl Recorder {
    pub fn new(Analysis { syntax, symbols }: &Analysis) -> Self {
        let mut first_mentions = HashMap::default();
        for event in syntax.tree.walk() {
            if let Event::Enter(node) = event
                && let Meaning::Variable(variable) = symbols.meaning(node)
            {
                first_mentions.entry(variable).or_insert(node);
            }
        }
        Self { origins: Vec::new(), first_mentions }
    }
}

impl Assembler<'_> {
    #[cold]
    pub fn record(&mut self, instruction: Instruction) {
        let origin = Origin { node: self.origin, named: self.operands_of(instruction) };
        self.recorder.iter_mut().for_each(|recorder| recorder.origins.push(origin.clone()));
    }

    /// Notes that the last instruction names `node` too.
    pub fn record_operand(&mut self, node: NodeId) {
        if let Some(last) = self.recorder.as_mut().and_then(|recorder| recorder.origins.last_mut()) {
            last.named.push(node);
        }
    }

    /// The same for a variable that no syntax names at this place. Its first mention stands for it.
    pub fn record_variable(&mut self, variable: u32) {
        if let Some(&node) =
            self.recorder.as_ref().and_then(|recorder| recorder.first_mentions.get(&variable))
        {
            self.record_operand(node);
        }
    }

    /// The nodes of a constant, or the one of a variable, that an instruction takes as it is.
    pub fn direct_operand(&self, node: NodeId) -> Vec<NodeId> {
        let node = self.tree.ungrouped(node);
        std::iter::once(node).chain(self.tree.children(node)).collect()
    }

    fn operands_of(&self, instruction: Instruction) -> Vec<NodeId> {
        use {Instruction as I, NodeKind as N};
        let (tree, node) = (self.tree, self.tree.ungrouped(self.origin));
        let children = tree.children(node);
        let of_kind =
            |kinds: &[N]| children.clone().filter(|&child| kinds.contains(&tree[child].kind)).collect();
        let first = tree[node].child.map(|first| tree.ungrouped(first));
        let mut named: Vec<NodeId> = match (instruction, tree[node].kind) {
            (I::Print(Source::Constant(_) | Source::Variable(_)) | I::DefaultArgument(..), _) => {
                children.clone().flat_map(|child| self.direct_operand(child)).collect()
            }
            (I::Load(_, Source::Constant(_)), N::Negate) => of_kind(&[N::Literal]),
            (I::Load(_, Source::Constant(_)), N::SizeOf | N::OffsetOf) => of_kind(&[N::Word]),
            (I::Load(_, Source::Constant(_) | Source::Variable(_)), N::Literal | N::Variable) => vec![node],
            (I::FunctionEntry(_), _) => of_kind(&[N::Word, N::Parameter]),
            (I::PushMember(_), _) => of_kind(&[N::Field]),
            (I::Format(_), _) => children.clone().skip(1).collect(),
            (I::IsNull, _) => {
                let tested = self.syntax.null_tested(node);
                children
                    .clone()
                    .filter(|&side| Some(side) != tested)
                    .map(|side| tree.ungrouped(side))
                    .collect()
            }
            (I::NewInstance(..), _) => children.clone().filter_map(|entry| tree[entry].child).collect(),
            (I::Jump(_) | I::Call(_), N::MethodCall) => first.into_iter().collect(),
            (_, N::Path) if instruction.variable().is_some() => {
                self.variable_at_head(node).into_iter().collect()
            }
            (_, N::Assign | N::Update(_) | N::CoalesceAssign | N::Step(_) | N::Address)
                if instruction.variable().is_some() =>
            {
                first.into_iter().chain(first.and_then(|place| self.variable_at_head(place))).collect()
            }
            _ => Vec::new(),
        };
        named.dedup();
        named.retain(|&each| each != self.origin);
        named
    }

    fn variable_at_head(&self, place: NodeId) -> Option<NodeId> {
        Some(self.tree.head(place)).filter(|&head| self.tree[head].kind == NodeKind::Variable)
    }
}
