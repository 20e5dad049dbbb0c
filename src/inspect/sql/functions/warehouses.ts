/** The pure built-ins of the engines that are guarded through the proxy or a user's driver. */
import { combine, DATE_FIELDS, REGEXPS, SPATIAL } from './common.ts';

export const REDSHIFT = `${SPATIAL} ${REGEXPS} add_months age array array_concat array_flatten bpcharcmp btrim cbrt
  charindex checksum chr collate convert_timezone crc32 date date_cmp date_part date_part_year date_trunc dateadd
  datediff datepart decode dexp difference dlog1 dlog10 farmfingerprint64 fnv_hash from_hex from_varbyte generate_series
  get_array_length getdate hll hll_cardinality hll_combine hll_create_sketch initcap interval_cmp
  ${combine('is', 'array bigint boolean char decimal float integer object scalar smallint valid_json valid_json_array varchar')}
  isnull ${combine('json', 'array_length extract_array_element_text extract_path_text parse serialize size typeof')}
  last_day len md5 months_between murmur3_32_hash next_day now nvl nvl2 object pgdate_part pow quote_ident quote_literal
  random ratio_to_report repeat replicate sha1 sha2 soundex split_part split_to_array strpos strtol subarray sysdate
  text_to_int_alt text_to_numeric_alt textlen timeofday timestamp_cmp timezone to_char to_date to_hex to_number
  to_timestamp to_varbyte width_bucket
  can_json_parse decimal_precision decimal_scale func_sha1 size`;

export const SQLSERVER = `${REGEXPS} approx_percentile_cont approx_percentile_disc atn2 binary_checksum bit_count char
  charindex checksum checksum_agg choose compress count_big datalength date_bucket dateadd datediff datediff_big
  datefromparts datename datepart datetime2fromparts datetimefromparts datetimeoffsetfromparts datetrunc day decompress
  difference eomonth exist format generate_series get_bit getdate getutcdate hashbytes iif isdate isjson isnull
  isnumeric ${combine('json', 'array arrayagg modify object objectagg path_exists query value')} len month nchar newid
  nodes openjson parse parsename patindex query quotename rand replicate smalldatetimefromparts soundex space square
  stdev stdevp str string_escape string_split stuff switchoffset sysdatetime sysdatetimeoffset sysutcdatetime
  timefromparts todatetimeoffset try_parse unicode value var varp year contains freetext
  base64_decode base64_encode current_timezone edit_distance formatmessage left_shift product regexp_matches
  right_shift sql_variant_property unistr vector_distance`;

export const ORACLE = `${REGEXPS} add_months approx_median approx_percentile asciistr bin_to_num bitand cardinality chr
  collect compose decode decompose dump from_tz hextoraw initcap instr instrb
  ${combine('json', 'array arrayagg exists object objectagg query serialize value')} last_day lengthb lnnvl
  months_between nanvl new_time next_day nls_initcap nls_lower nls_upper nlssort numtodsinterval numtoyminterval nvl nvl2
  ora_hash ratio_to_report rawtohex remainder soundex standard_hash stats_mode substrb sys_connect_by_path
  sys_extract_utc sys_guid sysdate systimestamp
  ${combine('to', 'binary_double binary_float char clob date dsinterval nchar number timestamp timestamp_tz yminterval')}
  tz_offset unistr vsize width_bucket xmlagg xmlelement xmlforest getclobval getstringval sys.odcinumberlist
  sys.odcivarchar2list sys.odcidatelist dbms_random.value dbms_random.normal dbms_lob.substr dbms_lob.instr
  dbms_lob.getlength utl_match.edit_distance utl_match.edit_distance_similarity utl_match.jaro_winkler
  utl_match.jaro_winkler_similarity
  approx_count approx_rank approx_sum bit_and_agg bit_or_agg corr_k corr_s group_id instrc json_mergepatch json_scalar
  kurtosis_pop kurtosis_samp lengthc nchr round_ties_to_even skewness_pop skewness_samp substrc to_multi_byte
  to_single_byte to_utc_timestamp_tz`;

export const SNOWFLAKE = `${SPATIAL} ${REGEXPS} ${DATE_FIELDS} acosh add_months approx_percentile approx_top_k
  ${combine(
    'array',
    `append cat compact construct construct_compact contains distinct except flatten generate_range
    insert intersection max min position prepend remove remove_at reverse size slice sort to_string union_agg unique_agg`,
  )}
  arrayagg arrays_overlap arrays_to_object arrays_zip
  ${combine('as', 'array binary boolean char date decimal double integer number object real time varchar')} asinh atanh
  ${combine('base64 hex try_base64 try_hex', 'decode_binary decode_string')} base64_encode bit_length bitand bitand_agg
  bitnot bitor bitor_agg bitshiftleft bitshiftright bitxor bitxor_agg booland booland_agg boolnot boolor boolor_agg
  boolxor boolxor_agg cbrt char charindex check_json chr collate conditional_change_event conditional_true_event
  contains convert_timezone date date_from_parts date_part date_trunc dateadd datediff datefromparts dayname
  dayofweekiso decode div0 div0null editdistance endswith equal_null factorial filter first flatten generator get
  get_ignore_case get_path getbit getdate hash hash_agg haversine hex_encode hll iff ifnull ilike initcap insert
  ${combine('is', 'array binary boolean char date decimal double integer null_value object real time varchar')}
  jarowinkler_similarity json_extract_path_text kurtosis last last_day len like
  ${combine('map', 'cat contains_key delete insert keys pick size')} md5 md5_binary md5_hex monthname months_between
  next_day normal nullifzero nvl nvl2 ${combine('object', 'agg construct construct_keep_null delete insert keys pick')}
  parse_ip parse_json parse_url parse_xml pow previous_day random randstr ratio_to_report reduce regexp
  regexp_extract_all regexp_substr_all regr_valx regr_valy repeat rlike rtrimmed_length seq1 seq2 seq4 seq8 sha1
  sha1_hex sha2 sha2_hex skew soundex space split split_part split_to_table square startswith strip_null_value strtok
  strtok_split_to_table strtok_to_array sysdate time time_from_parts time_slice timeadd timediff
  ${combine('timestamp timestamp_ltz timestamp_ntz timestamp_tz', 'from_parts')} timestampadd timestampdiff
  ${combine(
    'to try_to',
    `binary boolean date decimal double geography geometry number numeric time timestamp
    timestamp_ltz timestamp_ntz timestamp_tz`,
  )} ${combine('to', 'array char json object varchar variant xml')}
  transform truncate try_parse_json typeof unicode uniform uuid_string variance_pop variance_samp
  vector_cosine_similarity vector_inner_product vector_l2_distance weekiso width_bucket xmlget yearofweek yearofweekiso
  zeroifnull match_number classifier
  approx_percentile_accumulate approx_percentile_combine approx_percentile_estimate approximate_jaccard_index
  h3_cell_to_parent h3_latlng_to_cell h3_point_to_cell minhash`;

export const BIGQUERY = `${SPATIAL} acosh approx_quantiles approx_top_count approx_top_sum array
  ${combine('array', 'concat concat_agg first last length reverse slice to_string')} asinh atanh bit_count bool
  byte_length cbrt chr code_points_to_bytes code_points_to_string collate contains_substr cosine_distance coth csc
  current_datetime date datetime time timestamp ${combine('date datetime time timestamp', 'add sub diff trunc bucket')}
  ${combine('format parse', 'date datetime time timestamp')} date_from_unix_date div edit_distance ends_with error
  euclidean_distance farm_fingerprint float64 format from_base32 from_base64 from_hex
  ${combine('generate', 'array date_array range_array timestamp_array uuid')} hll_count.extract hll_count.init
  hll_count.merge hll_count.merge_partial ieee_divide if ifnull initcap instr int64 is_inf is_nan
  ${combine(
    'json',
    `array extract extract_array extract_scalar extract_string_array keys object query query_array remove
    set strip_nulls type value value_array`,
  )} justify_days justify_hours justify_interval last_day
  ${combine('lax', 'bool float64 int64 string')} logical_and logical_or make_interval md5 net.host net.ip_from_string
  net.ip_net_mask net.ip_to_string net.ip_trunc net.ipv4_from_int64 net.ipv4_to_int64 net.public_suffix net.reg_domain
  net.safe_ip_from_string normalize normalize_and_casefold offset ordinal parse_bignumeric parse_json parse_numeric pow
  rand range range_bucket range_contains range_end range_overlaps range_start
  ${combine('regexp', 'contains extract extract_all instr replace substr')} repeat
  ${combine('safe', 'add convert_bytes_to_string divide multiply negate offset ordinal subtract')} search sec sha1 sha256
  sha512 soundex split starts_with string strpos ${combine('timestamp unix', 'micros millis seconds')}
  ${combine('to', 'base32 base64 code_points hex json json_string')} typeof unicode unix_date
  s2_cellidfrompoint`;

export const DATABRICKS = `${SPATIAL} ${REGEXPS} ${DATE_FIELDS} acosh add_months aggregate any approx_percentile
  approx_top_k array ${combine(
    'array',
    `append compact contains distinct except insert intersect join max min position
    prepend remove repeat size sort union`,
  )} arrays_overlap arrays_zip asinh atanh base64 bigint bin bit_count bit_get
  bit_length boolean bround btrim cardinality cbrt char charindex chr collect_list collect_set contains conv
  convert_timezone crc32 curdate date ${combine('date', 'add diff format from_unix_date part sub trunc')} dateadd
  datediff datepart dayname decimal decode double element_at elt encode endswith equal_null exists explode explode_outer
  expm1 factorial filter find_in_set first flatten float forall format_number format_string from_csv from_json
  from_unixtime from_utc_timestamp get get_json_object getdate hash hex histogram_numeric hypot if iff ifnull initcap
  inline inline_outer instr int isnan isnotnull isnull json_array_length json_object_keys json_tuple kurtosis last
  last_day lcase len levenshtein locate log1p log2 ${combine('make', 'date dt_interval interval timestamp ym_interval')}
  map ${combine('map', 'concat contains_key entries filter from_arrays from_entries keys values zip_with')} mask md5 mean
  monthname months_between named_struct nanvl negative next_day now nullifzero nvl nvl2 overlay parse_json parse_url
  percentile percentile_approx pmod posexplode posexplode_outer positive pow printf rand randn random range reduce
  regexp regexp_extract regexp_extract_all repeat rint rlike schema_of_json sequence sha sha1 sha2 shiftleft shiftright
  shuffle signum size skewness slice some sort_array soundex space split split_part stack startswith std str_to_map
  string struct substring_index timediff timestamp ${combine('timestamp unix', 'micros millis seconds')} timestampadd
  timestampdiff ${combine('to', 'binary char csv date json number timestamp unix_timestamp utc_timestamp varchar')}
  transform transform_keys transform_values
  ${combine('try', 'add avg divide element_at multiply parse_json subtract sum to_number to_timestamp variant_get')}
  typeof ucase unbase64 unhex unix_date unix_timestamp url_decode url_encode uuid variant_get weekday width_bucket
  window xxhash64 zeroifnull zip_with
  current_timezone h3_longlatash3 h3_toparent hll_sketch_agg hll_sketch_estimate monotonically_increasing_id
  session_window window_time xpath xpath_int xpath_string`;

export const TRINO = `${SPATIAL} ${DATE_FIELDS} all_match any_match approx_distinct approx_most_frequent approx_percentile
  approx_set arbitrary ${combine('array', `distinct except histogram intersect join max min position remove sort sum union`)}
  arrays_overlap at_timezone bit_count ${combine('bitwise', 'and and_agg left_shift not or or_agg right_shift xor')}
  cardinality cbrt checksum chr codepoint combinations contains contains_sequence cosine_similarity crc32
  current_timezone date ${combine('date', 'add diff format parse trunc')} ${combine('day_of', 'month week year')} dow doy
  e element_at filter flatten format format_datetime format_number
  ${combine('from', 'base base64 hex iso8601_date iso8601_timestamp unixtime utf8')} geometric_mean hamming_distance
  histogram human_readable_seconds if infinity is_finite is_infinite is_json_scalar is_nan
  ${combine(
    'json',
    `array array_contains array_get array_length exists extract extract_scalar format object parse query
    size value`,
  )} kurtosis last_day_of_month levenshtein_distance log2 map
  ${combine('map', 'agg concat entries filter from_entries keys union values zip_with')} md5 merge millisecond
  multimap_agg nan ngrams none_match normalize now numeric_histogram parse_datetime parse_duration pow rand random
  reduce reduce_agg ${combine('regexp', 'count extract extract_all like position replace split')} repeat sequence sha1
  sha256 sha512 shuffle skewness slice soundex split split_part split_to_map starts_with strpos timezone_hour
  timezone_minute ${combine('to', 'base base64 char date hex iso8601 milliseconds timestamp unixtime utf8')} transform
  transform_keys transform_values trim_array truncate try typeof url_decode url_encode
  ${combine('url_extract', 'fragment host parameter path port protocol query')} uuid week_of_year width_bucket
  with_timezone word_stem xxhash64 year_of_week yow zip zip_with
  array_first array_frequency array_last great_circle_distance qdigest_agg set_agg set_union tdigest_agg
  to_spherical_geography value_at_quantile`;
