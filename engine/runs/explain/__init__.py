"""Why a run did what it did on one match."""
