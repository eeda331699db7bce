"""What the name of a column suggests about its role. The values always have to agree."""

import re
from functools import lru_cache

_WORD_BREAKS = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
_NUMBER = r"(?: ?(?:ids?|no|nr|num|number|code|name|key))?"
_PEOPLE = "subject|subj|participant|patient|speaker|donor|individual|volunteer|respondent"
_OTHER_SUBJECTS = (
    "person|user|animal|mouse|rat|cow|pig|dog|bird|child|infant|student|athlete|player|proband|host|"
    "writer|pat|sub|pid|rid|ptid|eid|usubjid|family|household|litter"
)
_SUBJECT = re.compile(rf"(?:(?:.* )?(?:{_PEOPLE})|{_OTHER_SUBJECTS}){_NUMBER}")
_GROUP = re.compile(rf"group{_NUMBER}")
_ID = re.compile(
    r"(?:.* )?(?:id|identifier|barcode|accession|uuid)|name|key|code|feature name|"
    rf"(?:sample|specimen|case|record|recording){_NUMBER}"
)
#: What R, pandas, spreadsheets and Orange's reader call a column of row numbers or one without a header.
_ROW_NUMBER = re.compile(
    r"|x|x 1|v1|1|feature 1|unnamed(?: 0)?(?: \d)?|column ?1|index|level 0|"
    rf"(?:row|line|obs){_NUMBER}|row ?names|rank|(?:run |injection )?order"
)
_VISIT = re.compile(
    rf"(?:visit|time ?point|tp|session|wave|week|trial|occasion|follow ?up|replicate){_NUMBER}"
)
_UNIT = r"(?: (?:s|sec|seconds|ms|us|ns|utc))?"
_TIMESTAMP = re.compile(
    rf"(?:(?:visit|sample|sampling|collection|recording|measurement|unix) )?"
    rf"(?:time ?stamp|date|date ?time){_UNIT}|unix ?time"
)
_CLOCK = re.compile(rf"(?:time|t|ts|seconds|elapsed(?: time)?|(?:seconds|time) elapsed){_UNIT}")
_WHEN = re.compile(r"day|datum|fecha|when|(?:date )?(?:collected|recorded|sampled|measured)(?: at| on)?")
_FEATURE = re.compile(
    r"(?:gene|transcript|probe(?: ?set)?|protein|peptide|otu|asv|taxon|metabolite|lipid|mirna|cpg|"
    r"(?:ensembl|entrez|hgnc|hugo)(?: gene)?)s?(?: ?(?:id|name|symbol))?|symbol|id ref|feature(?: ?id)?"
)
_SAMPLE_CODE = re.compile(rf"(?:{_PEOPLE}|sample|mouse|s|p|pt|gsm|srr|err) ?\d.*|tcga .*")
_DETAILS = re.compile(
    r"(?:.* )?(?:meta ?data|details|p ?data|col ?data|"
    r"(?:sample|patient|subject)s? ?(?:info|information|sheet|annotations?))(?: .*)?"
)
_PERHAPS_DETAILS = re.compile(
    rf"(?:.* )?(?:pheno(?:types?| ?data)?(?: .*)?|(?:{_PEOPLE}|sample|animal|label|outcome|target|group|"
    r"condition|annotation|response)s?|diagnos[ie]s|class(?:es)?|mice|design|meta|sheet|book)"
    r"(?: ?(?:data|list|table|final|sheet|v?\d+))*|y"
)
_FILE_TYPE = re.compile(r"(?<=.)\.(?:csv|tsv|tab|txt|pkl|pickle)$", re.I)


def without_file_type(name: str) -> str:
    """Orange names a table after its file, and from "species.csv.gz" it removes only the last ending."""
    return _FILE_TYPE.sub("", name)


@lru_cache(maxsize=2**17)  # each of a wide table's names is asked about many times
def _words(name: str) -> str:
    """'SubjectID' as 'subject id'. What `__` puts before it is a view's name."""
    return _WORD_BREAKS.sub(" ", name.rpartition("__")[2]).strip().lower()


def names_subject(name: str) -> bool:
    """Such as "donor", "PID" and "patient_no"."""
    return bool(_SUBJECT.fullmatch(_words(name)))


def names_group(name: str) -> bool:
    """A "group" may be a subject, but also an arm of a study."""
    return bool(_GROUP.fullmatch(_words(name)))


def names_id(name: str) -> bool:
    """Such as "SampleID" and "barcode"."""
    return bool(_ID.fullmatch(_words(name))) and not names_row_number(name)


def names_row_number(name: str) -> bool:
    """Such as "Unnamed: 0". With text in it, such a column holds the rows' names."""
    return bool(_ROW_NUMBER.fullmatch(_words(name)))


def names_visit(name: str) -> bool:
    """Such as "visit" and "timepoint", which tell one subject's rows apart."""
    return bool(_VISIT.fullmatch(_words(name)))


def names_timestamp(name: str) -> bool:
    """Such as "timestamp" and "visit_date", which always say when."""
    return bool(_TIMESTAMP.fullmatch(_words(name)))


def names_time(name: str) -> bool:
    """Also such as "time", which may say how long instead."""
    return names_timestamp(name) or bool(_CLOCK.fullmatch(_words(name)))


def names_day(name: str) -> bool:
    """Such as "day" and "collected", which say when only if they hold dates."""
    return bool(_WHEN.fullmatch(_words(name)))


def names_features(name: str) -> bool:
    """Such as "gene" and "OTU ID", which head the features of a table that has its samples in columns."""
    return bool(_FEATURE.fullmatch(_words(name)))


def names_details(name: str) -> bool:
    """Whether a table's name, such as "metadata" or "sample_info", says that it describes the samples."""
    return bool(_DETAILS.fullmatch(_words(name)))


def may_name_details(name: str) -> bool:
    """Such as "patients", "labels" and "phenotypes", which a table of measurements can be called too."""
    return bool(_PERHAPS_DETAILS.fullmatch(_words(name)))


def is_sample_code(name: str) -> bool:
    """Such as "S12" and "GSM4711"."""
    return bool(_SAMPLE_CODE.fullmatch(_words(name)))


def names_key(name: str) -> bool:
    """Whether the name is that of a key, or of a part of one."""
    return names_id(name) or names_subject(name) or names_visit(name) or names_time(name)


def thing_named(name: str) -> str:
    """What a key's column counts: "sample" for "SampleID", "subject" for "donor", and "" for "id"."""
    if names_subject(name):
        return "subject"
    return "time" if names_time(name) else re.sub(f"{_NUMBER}$", "", _words(name))
