"""The data that ships with the add-on, readable without Orange.

`doc/samples.md` says what was changed in each set, and `NOTICE.txt` holds the notices that go with them.
"""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ..core.exceptions import quoted

FOLDER = Path(__file__).parent
DIGITS = FOLDER / "digits.csv.gz"


@dataclass(frozen=True)
class Sample:
    """A set of data. Its files hold different columns of the same rows."""

    name: str
    title: str
    description: str
    credit: str
    files: tuple[str, ...]
    view_names: tuple[str, ...]
    target: str
    group: str | None = None
    time: str | None = None
    duration: str | None = None  # in survival data, whose target is then the event

    @property
    def views(self) -> dict[str, str]:
        """Each view's columns, as the `views` parameter of a stack takes them."""
        return {view: f"{view}_*" for view in self.view_names}

    def read(self) -> pd.DataFrame:
        """All columns: the views', and the target, group, time and duration."""
        dates = [self.time] if self.time else None
        return pd.concat([pd.read_csv(FOLDER / file, parse_dates=dates) for file in self.files], axis=1)


_DUIN = "Robert Duin, Multiple Features, UCI Machine Learning Repository, doi:10.24432/C5HC70. CC BY 4.0."
_BURNS = (
    "Recordings by David Burns, Nathan Leung, Michael Hardisty, Cari Whyne, Patrick Henry and Stewart "
    "McLachlin (arXiv:1802.01489), from the package seglearn. BSD licence. We computed the features."
)
_SENSORS = ("accel", "gyro")

# Saved workflows hold these names, so a name must keep its meaning.
SAMPLES = {
    sample.name: sample
    for sample in (
        Sample(
            "digits",
            "Digits, six views",
            "Which digit is this? Each handwritten digit is described in six ways: Fourier coefficients, "
            "Zernike moments, morphology, profile correlations, Karhunen-Loève coefficients and pixels.",
            _DUIN,
            (DIGITS.name, "digits-more.csv.gz"),
            ("fourier", "zernike", "morphology", "profile", "karhunen", "pixel"),
            "class",
        ),
        Sample(
            "digits-small",
            "Digits, three views",
            "Which digit is this? These are the same digits in their three weakest views, which make "
            "different mistakes.",
            _DUIN,
            (DIGITS.name,),
            ("fourier", "zernike", "morphology"),
            "class",
        ),
        Sample(
            "watch",
            "Smartwatch",
            "Which shoulder exercise is this? Seven people did seven exercises with each arm, wearing a "
            "smartwatch. A row sums up three seconds of its accelerometer and its gyroscope.",
            _BURNS,
            ("watch.csv.gz",),
            _SENSORS,
            "exercise",
            group="subject",
        ),
        Sample(
            "watch-new",
            "Smartwatch, new people",
            "Three more people from the same study, to test a model that was trained on Smartwatch.",
            _BURNS,
            ("watch-new.csv.gz",),
            _SENSORS,
            "exercise",
            group="subject",
        ),
        Sample(
            "liver",
            "Liver disease",
            "Has primary biliary cholangitis reached its last stage? The patients who stayed out of the "
            "clinical trial had only basic measurements taken, so they lack two views.",
            "Mayo Clinic trial of 1974 to 1984, from Terry Therneau's R package survival. LGPL 2 or later.",
            ("liver.csv.gz",),
            ("basic", "blood", "exam", "lab"),
            "stage",
        ),
        Sample(
            "mice",
            "Mice on five diets",
            "Which diet was this mouse fed? The views are the expression of genes and the fatty acids in "
            "its liver. There are far more columns than mice.",
            "Nutrimouse, by P. Martin and others (Hepatology, 2007), from the R package CCA by way of "
            "mvlearn. GPL 2 or later.",
            ("mice.csv.gz",),
            ("gene", "lipid"),
            "diet",
        ),
        Sample(
            "meat",
            "Meat spectra",
            "What percentage of this meat is fat? A near-infrared spectrum of 100 channels, which we cut "
            "into four bands. They are not natural views.",
            "Recorded on a Tecator Infratec Food and Feed Analyzer, from the R package modeldata. Public "
            "domain. A publication should name the instrument and the company.",
            ("meat.csv.gz",),
            ("band1", "band2", "band3", "band4"),
            "fat",
        ),
        Sample(
            "bikes",
            "Bike rentals",
            "How many bikes are rented in this hour? Every eleventh hour of 2011 at Capital Bikeshare in "
            "Washington, with the calendar and the weather as views.",
            "Hadi Fanaee-T, Bike Sharing, UCI Machine Learning Repository, doi:10.24432/C5W894. CC BY 4.0.",
            ("bikes.csv.gz",),
            ("calendar", "weather"),
            "rentals",
            time="time",
        ),
        Sample(
            "chair",
            "Phone and watch",
            "What is this person doing? Each of 23 people stood up from a chair, walked, turned and sat down "
            "again, with a phone and a watch. Each device has an accelerometer, which feels pushes and tilt, "
            "and a gyroscope, which feels turning. A row sums up one second.",
            "Recordings by Matey-Sanz, Casteleyn and Granell (2023), doi:10.5281/zenodo.8398688. CC BY 4.0. "
            "We computed the features.",
            ("chair.csv.gz",),
            ("phone-accel", "phone-gyro", "watch-accel", "watch-gyro"),
            "activity",
            group="subject",
        ),
        Sample(
            "breast",
            "Breast cancer survival",
            "How long will this patient live? The views are what the clinic records, and the activity of "
            "genes and microRNAs in the tumour. Most patients were alive when they were last seen.",
            "The Cancer Genome Atlas (TCGA), from Himel Mallick's R package IntegratedLearner. MIT licence.",
            ("breast.csv.gz",),
            ("clinical", "gene", "mirna"),
            "died",
            duration="days",
        ),
    )
}


def sample_named(name: str) -> Sample:
    """One of `SAMPLES`."""
    if not isinstance(name, str) or name not in SAMPLES:
        raise ValueError(f"There is no sample {name!r}. There are {quoted(SAMPLES)}.")
    return SAMPLES[name]
