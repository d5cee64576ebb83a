<?xml version="1.0"?>
<!DOCTYPE RTKGEOMETRY>
<RTKThreeDCircularGeometry version="3">
    <SourceToIsocenterDistance>600</SourceToIsocenterDistance>
    <SourceToDetectorDistance>1100</SourceToDetectorDistance>
    <SourceOffsetX>6</SourceOffsetX>
    <SourceOffsetY>-7</SourceOffsetY>
    <ProjectionOffsetX>4</ProjectionOffsetX>
    <ProjectionOffsetY>-5</ProjectionOffsetY>
    <InPlaneAngle>8</InPlaneAngle>
    <OutOfPlaneAngle>9</OutOfPlaneAngle>
    <RadiusCylindricalDetector>1000</RadiusCylindricalDetector>
  <Projection>
    <GantryAngle>10</GantryAngle>
    <Matrix>
      -1076.5616518845961      -151.51848298707972       167.51465310474657                     5400
       120.83138739383341      -1075.5709791856043      -196.34368987620115                    -6500
      0.17151028044722008     -0.15643446504023087        0.972683135377854                     -600
    </Matrix>
  </Projection>
  <Projection>
    <GantryAngle>80</GantryAngle>
    <Matrix>
      -210.79348708044674      -151.51848298707972       1068.9304257610781                     5400
      -143.17594807986475      -1075.5709791856043      -180.69786004585768                    -6500
        0.972683135377854     -0.15643446504023087      0.17151028044722016                     -600
    </Matrix>
  </Projection>
  <Projection>
    <GantryAngle>150</GantryAngle>
    <Matrix>
        932.3704145578525      -151.51848298707972        563.6768217431974                     5400
       -218.7695039599611      -1075.5709791856043        72.73907389314942                    -6500
      0.49384417029756883     -0.15643446504023087      -0.8553631939770864                     -600
    </Matrix>
  </Projection>
</RTKThreeDCircularGeometry>
