/** Lists that several engines share. */

export const AGGREGATES = `count sum avg min max stddev stddev_pop stddev_samp variance var_pop var_samp corr covar_pop
  covar_samp regr_avgx regr_avgy regr_count regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy
  percentile_cont percentile_disc median mode any_value array_agg string_agg listagg group_concat bit_and bit_or bit_xor
  bool_and bool_or every count_if countif max_by min_by approx_count_distinct grouping grouping_id`;

/** Standard SQL, and names that nearly every engine has. */
export const STANDARD = `${AGGREGATES} row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value
  last_value nth_value coalesce nullif greatest least abs acos asin atan atan2 ceil ceiling cos cosh cot degrees exp
  floor ln log log10 mod pi power radians round sign sin sinh sqrt tan tanh trunc ascii char_length character_length
  concat concat_ws length lower upper lpad rpad ltrim rtrim trim left right octet_length position replace reverse substr
  substring translate extract current_date current_time current_timestamp localtime localtimestamp rollup cube row`;

export const SPATIAL = `st_area st_asbinary st_asewkt st_asgeojson st_astext st_aswkb st_aswkt st_azimuth st_boundary
  st_buffer st_centroid st_closestpoint st_collect st_contains st_convexhull st_coveredby st_covers st_crosses
  st_difference st_dimension st_disjoint st_distance st_distance_sphere st_distancesphere st_dump st_dwithin st_endpoint
  st_envelope st_equals st_extent st_geogfrom st_geogfromgeojson st_geogfromtext st_geogfromwkb st_geogpoint
  st_geogpointfromgeohash st_geographyfromwkb st_geographyfromwkt st_geohash st_geometryfromtext st_geometrytype
  st_geomfromgeojson st_geomfromtext st_geomfromwkb st_intersection st_intersects st_intersectsbox st_isempty st_isvalid
  st_length st_makeenvelope st_makeline st_makepoint st_makepolygon st_makevalid st_maxdistance st_npoints
  st_numgeometries st_numpoints st_overlaps st_perimeter st_point st_pointn st_polygon st_setsrid st_simplify
  st_snaptogrid st_srid st_startpoint st_touches st_transform st_union st_union_agg st_centroid_agg st_within st_x
  st_xmax st_xmin st_y st_ymax st_ymin
  geometrytype st_asmvt st_clusterdbscan st_distancespheroid st_exteriorring st_force2d st_geomfromewkb
  st_geomfromewkt st_latitude st_lineinterpolatepoint st_linelocatepoint st_linemerge st_longitude st_multi
  st_pointonsurface st_unaryunion`;

export const DATE_FIELDS = 'year quarter month week day hour minute second dayofmonth dayofweek dayofyear weekofyear';

export const REGEXPS = 'regexp_count regexp_instr regexp_like regexp_replace regexp_substr';

/** Every combination, as in `combine('json jsonb', 'agg each')` for json_agg, json_each, jsonb_agg and jsonb_each. */
export function combine(starts: string, ends: string): string {
  const words = (list: string): string[] => list.trim().split(/\s+/);
  return words(starts)
    .flatMap((start) => words(ends).map((end) => `${start}_${end}`))
    .join(' ');
}
