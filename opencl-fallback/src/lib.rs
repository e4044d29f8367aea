//! mvflow's back end for Intel's motion-estimation hardware.
