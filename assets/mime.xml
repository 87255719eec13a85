<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-gpulanes">
    <comment>gpulanes trace</comment>
    <icon name="gpulanes"/>
    <glob pattern="*.gpulanes"/>
    <magic priority="80">
      <match type="string" offset="0" value="SQLite format 3">
        <match type="string" offset="68" value="GPUL"/>
      </match>
    </magic>
  </mime-type>
</mime-info>
