"""Invented files in the layouts of Tennis-Data.co.uk and nflverse."""

import io
import zipfile
from xml.sax.saxutils import escape

TENNIS = (
    "ATP,Tournament,Date,Surface,Round,Winner,Loser,WRank,LRank,W1,L1,W2,L2,Wsets,Lsets,Comment,"
    "PSW,PSL"
)
CUP = (
    "1,Cup,2023-05-01,Clay,Quarterfinals,Young Z. ,Able A.,5,80,6,1,7,6,2,0,Completed,1.2,5",
    "1,Cup,2023-05-01,Clay,Quarterfinals,De Witt B.C.,Moss M.,9,NR,3,6,2,1,0,1,Rrtired,1.5,2.7",
    "1,Cup,2023-05-03,Clay,Semifinals,Young Z.,De Witt B. C.,5,9,6,3,6,4,2,0,Completed,1.7,2.2",
    "1,Cup,2023-05-03,Clay,Semifinals,Kent K.,Lowe L.,7,8,,,,,,,Walkover,1.9,1.9",
    "1,Cup,2022-05-04,Clay,The Final,Kent K.,Young Z.,7,5,6,4,6,4,2,0,Completed,2.5,1.6",
)
NFL = (
    "season,game_type,week,gameday,gametime,away_team,away_score,home_team,home_score,location,"
    "away_moneyline,home_moneyline,spread_line,away_spread_odds,home_spread_odds,total_line,"
    "under_odds,over_odds,div_game,roof,away_qb_name,home_qb_name",
    "2004,REG,1,2004-09-13,09:00,SD,10,OAK,13,Home,,,2.5,,,40,,,1,outdoors,Al,Bo",
    "2020,REG,1,2020-09-13,13:00,LAC,17,LV,20,Home,150,-170,3.5,-110,-110,44,-105,-115,1,dome,Cy,Di",
    "2020,SB,21,2021-02-07,18:30,LV,,LA,,Neutral,-120,100,-1,-110,-110,50,-110,-110,0,dome,,",
)


def workbook(*lines):
    cell = '<c t="inlineStr"><is><t xml:space="preserve">{}</t></is></c>'.format
    link = '<Relationships><Relationship Id="s" Type="/relationships/{}" Target="{}"/>{}'.format
    rows = (f"<row>{''.join(map(cell, escape(line).split(',')))}</row>" for line in lines)
    sheets = '<sheets><sheet name="a" r:id="s"/></sheets>'
    parts = {
        "_rels/.rels": link("officeDocument", "xl/workbook.xml", "</Relationships>"),
        "xl/workbook.xml": f'<workbook xmlns:r="r">{sheets}</workbook>',
        "xl/_rels/workbook.xml.rels": link("worksheet", "worksheets/a.xml", "</Relationships>"),
        "xl/worksheets/a.xml": f"<worksheet><sheetData>{''.join(rows)}</sheetData></worksheet>",
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as book:
        for name, text in parts.items():
            book.writestr(name, text)
    return packed.getvalue()
