//! Where the lookahead's lists lie in its buffer of results, and how they are read back.

use mvflow_core::lookahead::{
    FrameCosts, IntraMode, LookaheadSettings, PairCosts, Prediction, ReferenceCosts, pairs,
};
use mvflow_core::search::{BlockField, BlockSize};
use mvflow_core::{Error, Result, Size};
use mvflow_shaders::lookahead::{
    BEST_COSTS, BEST_REFERENCES, COSTS, DISTORTIONS, FIRST_REFERENCE_LIST, INTRA_COSTS,
    INTRA_MODES, LISTS_PER_REFERENCE, MISSING, PREDICTORS, VECTORS,
};

#[derive(Debug)]
pub(super) struct Lists {
    pub(super) size: Size,
    pub(super) block: BlockSize,
    distances: Vec<i32>,
}

impl Lists {
    pub(super) fn new(size: Size, settings: &LookaheadSettings) -> Self {
        Self {
            size,
            block: settings.block(size),
            distances: settings.references.clone(),
        }
    }

    pub(super) fn grid(&self) -> Size {
        self.size.cells(self.block.side())
    }

    /// Words before list number `list`.
    fn start(&self, list: u32) -> u32 {
        list * self.grid().area() as u32
    }

    /// Words before one of the lists of reference number `index`.
    fn of_reference(&self, index: usize, list: u32) -> u32 {
        self.start(FIRST_REFERENCE_LIST + LISTS_PER_REFERENCE * index as u32 + list)
    }

    /// Words before the costs of pair number `index`.
    fn of_pair(&self, index: usize) -> u32 {
        self.of_reference(self.distances.len(), index as u32)
    }

    pub(super) fn bytes(&self) -> u64 {
        4 * u64::from(self.of_pair(pairs(self.distances.len()).count()))
    }

    pub(super) fn decode(&self, frame: u64, words: &[u32]) -> Result<FrameCosts> {
        let list = |start: u32| &words[start as usize..][..self.grid().area()];
        let unknown = || Error::Device("the lookahead wrote an unknown prediction".to_owned());
        let mode = |&number: &u32| IntraMode::ALL.get(number as usize).copied();
        let modes = list(self.start(INTRA_MODES)).iter().map(mode);
        let modes = modes.collect::<Option<_>>().ok_or_else(unknown)?;
        let intra = list(self.start(INTRA_COSTS)).to_vec();
        let mut costs = FrameCosts::new(frame, self.size, self.block, intra, modes);

        // What each set of references stands for, by its bits.
        let mut predictions = [None; 1 << LookaheadSettings::MAX_REFERENCES];
        for (index, &distance) in self.distances.iter().enumerate() {
            let own = |which| list(self.of_reference(index, which));
            if own(COSTS)[0] == MISSING {
                continue;
            }
            let vectors = |which| bytemuck::cast_slice(own(which)).to_vec();
            let field = BlockField::new(
                self.size,
                self.block,
                vectors(VECTORS),
                own(DISTORTIONS).to_vec(),
            )?;
            let field = field.with_costs(own(COSTS).to_vec(), vectors(PREDICTORS))?;
            costs.references.push(ReferenceCosts::new(distance, field));
            predictions[1 << index] = Some(Prediction::Inter(distance));
        }
        for (index, both @ [first, second]) in pairs(self.distances.len()).enumerate() {
            let (own, distances) = (
                list(self.of_pair(index)),
                both.map(|one| self.distances[one]),
            );
            if own[0] != MISSING {
                costs.pairs.push(PairCosts::new(distances, own.to_vec()));
                predictions[1 << first | 1 << second] = Some(Prediction::Bi(distances));
            }
        }
        let sets = list(self.start(BEST_REFERENCES)).iter();
        let best = sets.zip(&costs.intra_modes).map(|(&set, &mode)| match set {
            0 => Some(Prediction::Intra(mode)),
            _ => *predictions.get(set as usize)?,
        });
        costs.best = best.collect::<Option<_>>().ok_or_else(unknown)?;
        costs.best_costs = list(self.start(BEST_COSTS)).to_vec();
        Ok(costs)
    }
}
