//! Each job's settings from its keywords, which `python/mvflow/_options.py` explains.

use mvflow::{
    AnalysisSettings, BlockSize, BlockStreamSettings, Border, ChromaSiting, CornerSettings,
    DenoiseSettings, Direction, Error, FlowSettings, InterpolationSettings, LookaheadScale,
    LookaheadSettings, Metric, PyramidSettings, SearchMethod, SearchSettings, SearchWindow,
    StabiliseSettings, Subpel, SubpixelSettings, TrackSettings, TrackStreamSettings, VectorCost,
};
use pyo3::PyResult;

use crate::error::raise;
use crate::options::Options;

const SUBPELS: &[(&str, Subpel)] = &[
    ("integer", Subpel::Integer),
    ("half", Subpel::Half),
    ("quarter", Subpel::Quarter),
];

impl Options<'_> {
    pub fn pyramid(&self) -> PyResult<PyramidSettings> {
        let mut settings = PyramidSettings::default();
        self.set("levels", &mut settings.reductions)?;
        let borders = [
            ("reflect101", Border::Reflect101),
            ("reflect", Border::Reflect),
            ("replicate", Border::Replicate),
            ("wrap", Border::Wrap),
        ];
        settings.border = self.choose("border", &borders)?.unwrap_or_default();
        Ok(settings)
    }

    pub fn corners(&self) -> PyResult<CornerSettings> {
        let mut settings = CornerSettings::default();
        self.set("max", &mut settings.max_corners)?;
        self.set("quality", &mut settings.quality)?;
        self.set("min_distance", &mut settings.min_distance)?;
        self.set("margin", &mut settings.margin)?;
        (settings.grid, settings.cell_quota) = (self.size("grid")?, self.take("cell_quota")?);
        settings.subpixel = self
            .take("subpixel")?
            .unwrap_or(false)
            .then(Default::default);
        Ok(settings)
    }

    pub fn subpixel(&self) -> PyResult<SubpixelSettings> {
        let mut settings = SubpixelSettings::default();
        settings.radius = self.size("radius")?.unwrap_or(settings.radius);
        settings.zero_zone = self.size("zero_zone")?;
        self.set("iterations", &mut settings.iterations)?;
        self.set("epsilon", &mut settings.epsilon)?;
        Ok(settings)
    }

    pub fn track(&self) -> PyResult<TrackSettings> {
        let presets = [
            ("classic", TrackSettings::classic()),
            ("robust", TrackSettings::robust()),
            ("stereo", TrackSettings::stereo()),
        ];
        let mut settings = self.choose("preset", &presets)?.unwrap_or_default();
        settings.window = self.size("window")?.unwrap_or(settings.window);
        self.set("max_level", &mut settings.max_level)?;
        self.set("iterations", &mut settings.iterations)?;
        self.set("epsilon", &mut settings.epsilon)?;
        self.set("min_eigenvalue", &mut settings.min_eigenvalue)?;
        self.set("both_starts", &mut settings.both_starts)?;
        settings.max_round_trip = self.take("max_round_trip")?.or(settings.max_round_trip);
        Ok(settings)
    }

    pub fn tracker(&self) -> PyResult<TrackStreamSettings> {
        let mut settings = TrackStreamSettings::default();
        (settings.track, settings.corners) = (self.track()?, self.corners()?);
        self.set("top_up", &mut settings.top_up)?;
        self.set("anchor", &mut settings.anchor)?;
        self.set("max_added", &mut settings.max_added)?;
        settings.crowding = self.take("crowding")?;
        settings.stereo = self
            .take("stereo")?
            .unwrap_or(false)
            .then(TrackSettings::stereo);
        Ok(settings)
    }

    pub fn search(&self) -> PyResult<SearchSettings> {
        let presets = [
            ("prediction", SearchSettings::prediction()),
            ("motion", SearchSettings::motion()),
        ];
        let mut settings = self.choose("preset", &presets)?.unwrap_or_default();
        if let Some(reach) = self.size("exhaustive")? {
            if settings.method == SearchMethod::Motion {
                return Err(raise(Error::invalid(
                    "exhaustive",
                    reach,
                    "None for the motion preset",
                )));
            }
            let [x, y] =
                [reach.width, reach.height].map(|reach| reach.try_into().unwrap_or(i32::MAX));
            settings = SearchSettings::exhaustive(SearchWindow::new(-x..=x, -y..=y));
        }
        if let Some(side) = self.take("block")? {
            let refusal = || raise(Error::invalid("block", side, "4, 8, 16, 32 or 64"));
            settings.block = BlockSize::with_side(side).ok_or_else(refusal)?;
        }
        settings.subpel = self.choose("subpel", SUBPELS)?.unwrap_or_default();
        let metrics = [
            ("sad", Metric::Sad),
            ("haar", Metric::Haar),
            ("satd", Metric::Satd),
        ];
        settings.metric = self.choose("metric", &metrics)?.unwrap_or_default();
        settings.cost = self
            .take("bit_cost")?
            .map_or(settings.cost, VectorCost::Lambda);
        settings.max_overhang = self.take("max_overhang")?;
        self.set("half_size", &mut settings.half_size)?;
        self.set("costs", &mut settings.report_costs)?;
        Ok(settings)
    }

    pub fn block_stream(&self) -> PyResult<BlockStreamSettings> {
        let mut settings = BlockStreamSettings::new(self.search()?);
        settings.direction = self.direction()?;
        self.set("temporal", &mut settings.temporal)?;
        Ok(settings)
    }

    pub fn direction(&self) -> PyResult<Direction> {
        let directions = [
            ("forward", Direction::Forward),
            ("backward", Direction::Backward),
            ("both", Direction::Both),
        ];
        Ok(self.choose("direction", &directions)?.unwrap_or_default())
    }

    pub fn flow(&self) -> PyResult<FlowSettings> {
        let presets = [
            ("accurate", FlowSettings::accurate()),
            ("fast", FlowSettings::fast()),
        ];
        Ok(self.choose("preset", &presets)?.unwrap_or_default())
    }

    pub fn lookahead(&self) -> PyResult<LookaheadSettings> {
        let mut settings = LookaheadSettings::default();
        self.set("references", &mut settings.references)?;
        self.set("bit_cost", &mut settings.lambda)?;
        let scales = [
            ("auto", LookaheadScale::Auto),
            ("full", LookaheadScale::Full),
            ("half", LookaheadScale::Half),
            ("quarter", LookaheadScale::Quarter),
        ];
        settings.scale = self.choose("scale", &scales)?.unwrap_or_default();
        settings.subpel = self.choose("subpel", SUBPELS)?.unwrap_or_default();
        Ok(settings)
    }

    pub fn analysis(&self) -> PyResult<AnalysisSettings> {
        let mut settings = AnalysisSettings::default();
        self.set("points", &mut settings.points)?;
        self.set("cut_correlation", &mut settings.cut_correlation)?;
        self.set("pixel_aspect", &mut settings.pixel_aspect)?;
        Ok(settings)
    }

    pub fn interpolation(&self) -> PyResult<InterpolationSettings> {
        let mut settings = InterpolationSettings::default();
        self.set("factor", &mut settings.factor)?;
        Ok(settings)
    }

    pub fn denoise(&self) -> PyResult<DenoiseSettings> {
        let mut settings = DenoiseSettings::default();
        settings.sigma = self.take("sigma")?;
        self.set("radius", &mut settings.radius)?;
        Ok(settings)
    }

    pub fn stabilise(&self) -> PyResult<StabiliseSettings> {
        let mut settings = StabiliseSettings::default();
        self.set("max_zoom", &mut settings.max_zoom)?;
        self.set("tripod", &mut settings.tripod)?;
        self.set("look_ahead", &mut settings.look_ahead)?;
        self.set("frame_rate", &mut settings.frame_rate)?;
        self.set("pixel_aspect", &mut settings.pixel_aspect)?;
        let sitings = [
            ("left", ChromaSiting::Left),
            ("centre", ChromaSiting::Centre),
            ("top-left", ChromaSiting::TopLeft),
        ];
        settings.siting = self.choose("siting", &sitings)?.unwrap_or_default();
        Ok(settings)
    }
}
