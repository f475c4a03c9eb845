"""One box in every format: a valve at (8, 6), 64 by 48, on the 160 by 120 pixels of page.png."""

PAGE_XML = """<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15">
<Page imageFilename="old name.tif" imageWidth="{}" imageHeight="{}"><TextRegion><TextLine>
<Coords points="0,0 150,100"/>{}<TextEquiv><Unicode>a valve</Unicode></TextEquiv>
</TextLine></TextRegion></Page></PcGts>"""
WORD = "<Word>{}<TextEquiv><Unicode>valve</Unicode></TextEquiv></Word>"
OUTLINE = WORD.format('<Coords points="8,20 72,6 60,54"/>')
ALTO = """<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#"><Description>
<MeasurementUnit>mm10</MeasurementUnit></Description><Layout><Page WIDTH="1600" HEIGHT="1200"><TextLine>
<String CONTENT="valve" HPOS="80" VPOS="60" WIDTH="640" HEIGHT="480"/></TextLine></Page></Layout></alto>"""

FORMATS = {
    "csv": {"boxes.csv": "image,label,x,y,width,height\npage.png,valve,8,6,64,48\n"},
    "csv with decimal commas": {
        "b.csv": "Plan 1\n\nImage;Class;X (px);Y;W;H\nPAGE.PNG;valve;8,5;6;63,25;48\n"
    },
    "csv with corners": {
        "b.csv": "filename,width,height,class,xmin,ymin,xmax,ymax\npage.png,160,120,valve,8,6,72,54"
    },
    "csv from x0": {"b.tsv": "page\tword\tx0\ty0\tx1\ty1\npage\tvalve\t8\t6\t72\t54"},
    "gtp": {"page.gtp": "\r\n8 6 72 54 valve\r\n"},
    "page": {"page/page.xml": PAGE_XML.format(160, 120, OUTLINE)},
    "page of 2010": {
        "page.xml": PAGE_XML.format(
            160, 120, WORD.format('<Coords><Point x="8" y="6"/><Point x="72" y="54"/></Coords>')
        )
    },
    "page for a larger scan": {
        "page.xml": PAGE_XML.format(640, 480, WORD.format('<Coords points="32,24 288,216"/>'))
    },
    "page that misstates its size": {"page.xml": PAGE_XML.format(1600, 1200, OUTLINE)},
    "alto": {"alto/page.xml": ALTO},
    "sesyd": {
        "page.xml": '<gom.OHL><o><gom.std.OSymbol label="valve" x0="8.9" y0="6.4" x1="71.2" y1="54"/>'
        "</o></gom.OHL>"
    },
    "voc": {
        "page.xml": "<annotation><filename>page.png</filename><object><name>valve</name><bndbox>"
        "<xmin>8</xmin><ymin>6</ymin><xmax>72</xmax><ymax>54</ymax></bndbox></object></annotation>"
    },
    "coco": {
        "a.json": '{"images": [{"id": 0, "file_name": "input/page.png", "width": 160, "height": 120}],'
        '"categories": [{"id": 5, "name": "pump"}, {"id": 0, "name": "valve"}],'
        '"annotations": [{"image_id": 0, "category_id": 0, "bbox": [8, 6, 64, 48]}]}'
    },
    "yolo": {
        "labels/page.txt": "1 0.25 0.25 0.4 0.4\n",
        "data.yaml": "names: [pump, valve]",
        "README.txt": "Hello",
    },
    "yolo outline": {"page.txt": "1 0.05 0.05 0.45 0.05 0.3 0.45\n", "classes.txt": "pump\nvalve\n"},
    "yolo with confidence": {"page.txt": "7 0.25 0.25 0.4 0.4 0.9\n", "data.yml": "names:\n  7: valve"},
}
