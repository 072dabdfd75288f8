"""The GRU paper's four zones."""

import numpy as np

from hearthbeat.arrays import Floats
from hearthbeat.sources.home import Room

ZONES = {
    "kitchen-living": (Room.KITCHEN, Room.DINING, Room.LIVING),
    "outdoor": (Room.ENTRANCE,),
    "bedroom": (Room.BEDROOM,),
    "washroom": (Room.BATHROOM,),
}


def zone_hours(room_hours: Floats) -> Floats:
    """Room × … × hour counts to zone × … × hour, NaN where none of a zone's rooms was seen."""
    own = [room_hours[[room.row for room in rooms]] for rooms in ZONES.values()]
    return np.array([np.where(np.isnan(r).all(axis=0), np.nan, np.nansum(r, axis=0)) for r in own])
